package dev.thunkgraph.reactors.lf.resolve;

import dev.thunkgraph.hashing.Blob;
import java.util.Map;

/**
 * The content of one file of a program: a {@code .lf} source, or an object.
 *
 * @param imports for each path that it imports, the name of that file in the program
 */
public record SourceFile(Blob blob, Map<String, String> imports) {}

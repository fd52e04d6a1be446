package dev.thunkgraph.commands.graphfile;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;

/**
 * The result of running some targets of a graph file. It includes the logs of all commands that
 * they depend on, so that those can be shown even when the whole graph is one cache hit.
 *
 * @param targets the outputs of each target that succeeded
 * @param commands a distinct number for each command that went into it
 * @param logs of the commands that printed anything
 * @param complete false if a target failed, in a run that keeps going
 * @param partial for each target of which only some commands have given outputs, the paths that
 *     those declare
 */
@SuppressWarnings("ArrayRecordComponent") // Values copy their arrays, and compare by encoding.
public record Outcome(
    Map<String, Tree> targets,
    long[] commands,
    List<Log> logs,
    boolean complete,
    Map<String, List<String>> partial) {

  /** What the command of this name printed. */
  public record Log(String name, Blob out, Blob err) {
    /** Reads it through, and throws a {@link MissingContentException} if it is damaged. */
    public void check(Content content) throws IOException {
      for (Blob stream : List.of(out, err)) {
        try (InputStream in = content.open(stream)) {
          in.transferTo(OutputStream.nullOutputStream());
        }
      }
    }
  }
}

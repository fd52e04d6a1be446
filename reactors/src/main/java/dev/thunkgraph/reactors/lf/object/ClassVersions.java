package dev.thunkgraph.reactors.lf.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Tree;
import java.util.List;
import java.util.Map;

/**
 * The {@code version} of a compiled reactor class: a hash of its generated code and of the class
 * path. It stands in for the fingerprint of the code when a checkpoint is resumed.
 */
public final class ClassVersions {
  private ClassVersions() {}

  /**
   * The names of generated classes will do for {@code code}, since each holds its source's hash.
   */
  public static String of(List<String> code, Tree classPath) {
    return Digest.SHA256.hash((code + " " + classPath.hash()).getBytes(UTF_8)).toString();
  }

  /** Makes the versions of all classes of an object depend on the class path that they run with. */
  public static void addClassPath(ObjectFile object, Tree classPath) {
    Map<String, Object> program = JsonMaps.read(object.get(ObjectFile.PROGRAM));
    JsonMaps.asObject(program.get("reactors"))
        .values()
        .forEach(it -> addClassPath(JsonMaps.asObject(it), classPath));
    object.entries.put(ObjectFile.PROGRAM, JsonMaps.write(program));
  }

  /** Does the same for one class in the JSON form. */
  public static void addClassPath(Map<String, Object> lowered, Tree classPath) {
    lowered.put("version", of(List.of(JsonMaps.text(lowered, "version")), classPath));
  }
}

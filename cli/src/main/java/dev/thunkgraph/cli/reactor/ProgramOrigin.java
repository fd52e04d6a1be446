package dev.thunkgraph.cli.reactor;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.LfProgram;
import dev.thunkgraph.store.Store;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The note that {@code reactor run} records with a program's steps, by which {@code reactor at}
 * loads the program again. Compiled code comes from the store, so its source may have been edited
 * since.
 */
final class ProgramOrigin {
  private static final String SETTING = "set ";

  private ProgramOrigin() {}

  static String describe(
      Path file, List<Path> classPath, Map<String, String> settings, Optional<Blob> object) {
    Map<String, String> note = new TreeMap<>();
    note.put("file", file.toAbsolutePath().toString());
    note.put(
        "classPath",
        classPath.stream()
            .map(entry -> entry.toAbsolutePath().toString())
            .collect(Collectors.joining(File.pathSeparator)));
    object.ifPresent(blob -> note.put("object", blob.hash() + " " + blob.size()));
    settings.forEach((name, value) -> note.put(SETTING + name, value));
    StringBuilder text = new StringBuilder();
    note.forEach((name, value) -> text.append(name).append('\0').append(value).append('\0'));
    return text.toString();
  }

  /** Null if the note is not from {@link #describe}, as that of a Java program is not. */
  static @Nullable Program load(String text, Store store) throws IOException {
    Map<String, String> note = new HashMap<>();
    Map<String, String> settings = new TreeMap<>();
    String[] words = text.split("\0", -1);
    for (int i = 0; i + 1 < words.length; i += 2) {
      note.put(words[i], words[i + 1]);
      if (words[i].startsWith(SETTING)) {
        settings.put(words[i].substring(SETTING.length()), words[i + 1]);
      }
    }
    if (!note.containsKey("file")) {
      return null;
    }
    Path file = Path.of(note.get("file"));
    List<Path> classPath = ReactorFileCommand.parseClassPath(note.getOrDefault("classPath", ""));
    String object = note.get("object");
    ProgramFile loaded;
    if (object == null) {
      loaded = ProgramFile.readToReplay(file, classPath);
    } else {
      String[] blob = object.split(" ", -1);
      loaded =
          LfProgram.of(
                  file,
                  store.contents().read(new Blob(Hash.parse(blob[0]), Long.parseLong(blob[1]))),
                  classPath)
              .loadToReplay();
    }
    return loaded.program(loaded.arguments(settings));
  }
}

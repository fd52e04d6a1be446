package dev.thunkgraph.reactors.lf.object;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder;
import dev.thunkgraph.reactors.lf.syntax.LfLimits;
import dev.thunkgraph.reactors.state.PreambleNames;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** A compiled program as a jar: its class files, and some JSON under {@code META-INF/reactors}. */
public final class ObjectFile {
  /**
   * The number is the format's version. It changes when an earlier jar could no longer be read, or
   * its classes no longer run.
   */
  private static final String FOLDER = "META-INF/reactors/1/";

  /** The lowered classes. */
  public static final String PROGRAM = FOLDER + "program.json";

  /** If it imports objects: the same, with only the interfaces of their classes. */
  public static final String CHECKED = FOLDER + "checked.json";

  /** The Java types of the classes that it exports, and the members of its preambles. */
  public static final String EXPORTS = FOLDER + "exports.json";

  /** The causality interfaces of those classes, each as an external class. */
  public static final String INTERFACES = FOLDER + "interfaces.json";

  /** The total port orders of its classes. Objects of the first release have none. */
  public static final String ORDERS = FOLDER + "orders.json";

  /** Only in a store: {@link #PROGRAM}, as {@code ProgramFile.preparse} gives it. */
  public static final String PREPARSED = FOLDER + "program.table";

  private static final String CLASSES = JavaSourceBuilder.PACKAGE + "/";
  static final String SUFFIX = ".class";

  public final Map<String, byte[]> entries = new HashMap<>();

  public static boolean isNamed(String file) {
    return file.endsWith(".jar");
  }

  /**
   * Reads a jar.
   *
   * @param name what errors call it
   */
  public static ObjectFile read(String name, byte[] jar) {
    ObjectFile object = new ObjectFile();
    int room = LfLimits.OBJECT_BYTES;
    try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(jar))) {
      for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
        byte[] bytes = zip.readNBytes(room + 1);
        room -= bytes.length;
        if (room < 0) {
          throw new ProgramException(
              name + " holds more than " + (LfLimits.OBJECT_BYTES >> 20) + " MiB");
        }
        object.entries.put(entry.getName(), bytes);
      }
    } catch (ProgramException e) {
      throw e;
    } catch (IOException | IllegalArgumentException e) {
      throw new ProgramException(name + " is damaged: " + e.getMessage(), e);
    }
    // ZipInputStream stops silently at a header that is truncated or damaged.
    if (!object.entries.isEmpty() && !endsAfter(jar, object.entries.size())) {
      throw new ProgramException(name + " is damaged: a part of it is missing");
    }
    if (!object.entries.containsKey(PROGRAM) || !object.entries.containsKey(EXPORTS)) {
      throw new ProgramException(
          name + " is not an object that this version of 'thunk reactor compile -o' writes");
    }
    return object;
  }

  /** Whether a jar has an end-of-central-directory record that gives this number of entries. */
  private static boolean endsAfter(byte[] jar, int entries) {
    ByteBuffer bytes = ByteBuffer.wrap(jar).order(ByteOrder.LITTLE_ENDIAN);
    for (int at = jar.length - ZipEntry.ENDHDR; at >= 0; at--) {
      if (bytes.getInt(at) == ZipEntry.ENDSIG) {
        return bytes.getChar(at + ZipEntry.ENDTOT) == Math.min(entries, Character.MAX_VALUE);
      }
    }
    return false;
  }

  public byte[] get(String entry) {
    return requireNonNull(entries.get(entry), entry);
  }

  /** Its class files, by their names in their package. */
  public Map<String, byte[]> classes() {
    Map<String, byte[]> classes = new HashMap<>();
    entries.forEach(
        (name, bytes) -> {
          if (name.startsWith(CLASSES) && name.endsWith(SUFFIX)) {
            classes.put(name.substring(CLASSES.length(), name.length() - SUFFIX.length()), bytes);
          }
        });
    return classes;
  }

  public void putClass(String name, byte[] bytes) {
    entries.put(CLASSES + name + SUFFIX, bytes);
  }

  /** Has each class with static variables report them, as those of the first release do not. */
  public void addInitialiserHooks() {
    classes().forEach((name, bytes) -> putClass(name, InitialiserHook.addTo(bytes)));
  }

  /** Lets a checkpoint of an earlier build find the classes that these preambles declare. */
  public void listPreambles(List<String> names) {
    String lines =
        names.stream()
            .map(name -> JavaSourceBuilder.PACKAGE + "." + name + "\n")
            .sorted()
            .collect(Collectors.joining());
    entries.put(PreambleNames.INDEX, lines.getBytes(UTF_8));
  }

  /** The jar. The same entries always give the same bytes. */
  public byte[] toBytes() {
    ByteArrayOutputStream jar = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(jar)) {
      for (Map.Entry<String, byte[]> it : new TreeMap<>(entries).entrySet()) {
        ZipEntry entry = new ZipEntry(it.getKey());
        entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        zip.putNextEntry(entry);
        zip.write(it.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return jar.toByteArray();
  }

  /**
   * The form in which a store keeps it: one compressed stream. Similar classes compress well
   * together, and a cold JVM has little to hash and inflate.
   */
  public byte[] pack() {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(packed)))) {
      out.writeInt(entries.size());
      for (Map.Entry<String, byte[]> it : new TreeMap<>(entries).entrySet()) {
        out.writeUTF(it.getKey());
        out.writeInt(it.getValue().length);
        out.write(it.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }

  public static ObjectFile unpack(byte[] packed) throws IOException {
    ObjectFile object = new ObjectFile();
    InputStream inflated = new InflaterInputStream(new ByteArrayInputStream(packed));
    try (DataInputStream in = new DataInputStream(new BufferedInputStream(inflated))) {
      for (int left = in.readInt(); left > 0; left--) {
        String name = in.readUTF();
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        object.entries.put(name, bytes);
      }
    }
    return object;
  }
}

package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Hash;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

/** The hash of all that an entry holds, and what its classes need from other entries. */
final class Contents {
  private static final int CLASS = 7;
  private static final int STRING = 8;
  private static final int METHOD = 10;
  private static final int INTERFACE_METHOD = 11;

  final Hash hash;

  /** What its classes look up. */
  final Set<Lookup> lookups = new HashSet<>();

  private final Entry entry;
  private final Set<String> wanted = new HashSet<>();

  Contents(Entry entry) {
    this.entry = entry;
    Sum sum = new Sum().add(entry.attribute("Implementation-Version"));
    Set<String> classes = new HashSet<>();
    for (String name : entry.files()) {
      sum.add(name).add(name.endsWith(".class") ? Sum.of(scan(name, classes)) : entry.hashOf(name));
    }
    hash = sum.finish();

    for (String name : classes) {
      if (!name.startsWith("java/") && !name.equals("module-info")) {
        wanted.add(name + ".class");
      }
    }
  }

  /** Notes what a class needs, and gives the bytes that stand for it. */
  private byte[] scan(String name, Set<String> classes) {
    byte[] bytes = entry.read(name);
    if (bytes == null) {
      throw Loader.rewritten(name);
    }
    try {
      ClassReader reader = new ClassReader(bytes);
      classes.addAll(constants(reader, CLASS));
      addLookups(reader);
      for (String text : constants(reader, STRING)) {
        if (text.indexOf('.') > 0 && text.indexOf(' ') < 0) {
          wanted.add(text.replace('.', '/') + ".class");
          wanted.add(text.startsWith("/") ? text.substring(1) : text);
        }
      }
      if (entry.isJar) {
        return bytes;
      }
      entry.requireUnchanged(name);
      ClassWriter stripped = new ClassWriter(0);
      reader.accept(stripped, ClassReader.SKIP_DEBUG);
      return stripped.toByteArray();
    } catch (FingerprintException e) {
      throw e;
    } catch (IllegalArgumentException | IndexOutOfBoundsException notAClass) {
      return bytes;
    }
  }

  private void addLookups(ClassReader reader) {
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int i = 1; i < reader.getItemCount(); i++) {
      int offset = reader.getItem(i);
      int tag = offset > 0 ? reader.readByte(offset - 1) : 0;
      if (tag == METHOD || tag == INTERFACE_METHOD) {
        String name = reader.readUTF8(reader.getItem(reader.readUnsignedShort(offset + 2)), buffer);
        JdkCalls.addLookups(reader.readClass(offset, buffer), name, lookups);
      }
    }
  }

  /**
   * Whether it names a class or resource of {@code other}, or asks for a service that it offers. A
   * file that both have counts too, since either may be found first.
   */
  boolean needs(Entry other) {
    for (String service : other.services()) {
      if (entry.files().contains(service.replace('.', '/') + ".class")
          || (lookups.contains(Lookup.PROVIDERS) && JdkCalls.isPluggable(service))) {
        return true;
      }
    }
    return other.files().stream().anyMatch(wanted::contains);
  }

  /** The classes in a constant pool. */
  static List<String> classesNamedBy(byte[] classFile) {
    return constants(new ClassReader(classFile), CLASS);
  }

  private static List<String> constants(ClassReader reader, int tag) {
    List<String> texts = new ArrayList<>();
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int i = 1; i < reader.getItemCount(); i++) {
      int offset = reader.getItem(i);
      if (offset > 0 && reader.readByte(offset - 1) == tag) {
        texts.add(reader.readUTF8(offset, buffer));
      }
    }
    return texts;
  }
}

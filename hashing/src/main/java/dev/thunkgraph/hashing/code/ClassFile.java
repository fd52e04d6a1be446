package dev.thunkgraph.hashing.code;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** The bytecode of a loaded class, without debug data, and what has been derived from it. */
final class ClassFile {
  private static final ClassValue<ClassFile> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected ClassFile computeValue(Class<?> type) {
          return new ClassFile(type);
        }
      };

  final Class<?> type;
  final byte[] bytes;
  final ClassNode node = new ClassNode(Opcodes.ASM9);
  final Map<Target, Piece> pieces = new ConcurrentHashMap<>();
  final Map<MethodNode, FieldUses> uses = new ConcurrentHashMap<>();
  final Map<String, List<Target>> users = new ConcurrentHashMap<>();
  final Map<MethodNode, Users.Callers> callers = new ConcurrentHashMap<>();

  private final Map<String, MethodNode> methods = new ConcurrentHashMap<>();
  private volatile @Nullable Initialiser initialiser;

  private ClassFile(Class<?> type) {
    this.type = type;
    byte[] found = read(type);
    if (found == null) {
      throw new FingerprintException("no bytecode can be read for " + type.getName());
    }
    bytes = found;
    try {
      new ClassReader(bytes).accept(node, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new FingerprintException("no bytecode can be read for " + type.getName() + ": " + e, e);
    }
    for (MethodNode method : node.methods) {
      methods.put(method.name + method.desc, method);
      if (method.instructions.size() > 0) {
        // Builds the list's index now, before threads share it.
        method.instructions.get(0);
      }
    }
  }

  static ClassFile of(Class<?> type) {
    return OF_CLASS.get(type);
  }

  private static byte @Nullable [] read(Class<?> type) {
    // JShell swaps the methods of classes that are already loaded.
    if (type.isHidden() || type.getName().startsWith("REPL.$JShell$")) {
      return null;
    }
    String name = type.getName().replace('.', '/') + ".class";
    Entry entry = Origin.of(type).entry;
    if (entry != null) {
      byte[] bytes = entry.read(name);
      if (bytes != null) {
        entry.requireUnchanged(name);
      }
      return bytes;
    }
    try (InputStream in = type.getResourceAsStream("/" + name)) {
      return in == null ? null : in.readAllBytes();
    } catch (IOException e) {
      throw new FingerprintException("no bytecode can be read for " + type.getName() + ": " + e, e);
    }
  }

  /** The class that {@code from} means by a name, not initialised; null if there is none. */
  static @Nullable Class<?> load(Class<?> from, String internalName) {
    try {
      return Class.forName(internalName.replace('/', '.'), false, from.getClassLoader());
    } catch (ClassNotFoundException | LinkageError absent) {
      return null;
    }
  }

  /** A class, its superclasses, and then all of their interfaces. */
  static List<Class<?>> hierarchy(Class<?> type) {
    Numbering<Class<?>> all = new Numbering<>();
    for (Class<?> at = type; at != null; at = at.getSuperclass()) {
      all.add(at);
    }
    for (int i = 0; i < all.items().size(); i++) {
      for (Class<?> face : all.items().get(i).getInterfaces()) {
        all.add(face);
      }
    }
    all.add(Object.class);
    return all.items();
  }

  /** Whether instances of a class can be arguments and results, and so go between functions. */
  static boolean isValue(Class<?> type) {
    return type.isRecord() || Enum.class.isAssignableFrom(type);
  }

  /** Whether a class is of values, or was written inside one that is. */
  static boolean belongsToValue(Class<?> type) {
    Class<?> outer = type.getEnclosingClass();
    return isValue(type) || (outer != null && belongsToValue(outer));
  }

  /** Whether a class, a supertype or a member of those has an annotation for a library to find. */
  static boolean isAnnotated(Class<?> type) {
    for (Class<?> at : hierarchy(type)) {
      if (!Origin.isFixed(at) && of(at).hasAnnotations()) {
        return true;
      }
    }
    return false;
  }

  private boolean hasAnnotations() {
    boolean found = hasForeign(node.visibleAnnotations);
    for (FieldNode field : node.fields) {
      found |= hasForeign(field.visibleAnnotations);
    }
    for (MethodNode method : node.methods) {
      found |= hasForeign(method.visibleAnnotations);
    }
    return found;
  }

  private static boolean hasForeign(@Nullable List<AnnotationNode> annotations) {
    return annotations != null
        && annotations.stream().anyMatch(annotation -> !annotation.desc.startsWith("Ljava/lang/"));
  }

  /** The field that {@code from} means; null if it is of a fixed class, or there is none. */
  static @Nullable Target resolveField(Class<?> from, String owner, String name) {
    Class<?> type = owner.startsWith("java/") ? null : load(from, owner);
    return type == null ? null : findField(type, name);
  }

  private static @Nullable Target findField(@Nullable Class<?> type, String name) {
    if (type == null || Origin.isFixed(type)) {
      return null;
    }
    if (of(type).field(name) != null) {
      return new Target(Target.Kind.FIELD, type, name, "");
    }
    for (Class<?> face : type.getInterfaces()) {
      Target found = findField(face, name);
      if (found != null) {
        return found;
      }
    }
    return findField(type.getSuperclass(), name);
  }

  @Nullable MethodNode method(String name, String descriptor) {
    return methods.get(name + descriptor);
  }

  @Nullable FieldNode field(String name) {
    for (FieldNode field : node.fields) {
      if (field.name.equals(name)) {
        return field;
      }
    }
    return null;
  }

  Initialiser initialiser() {
    Initialiser known = initialiser;
    if (known == null) {
      known = new Initialiser(this);
      initialiser = known;
    }
    return known;
  }
}

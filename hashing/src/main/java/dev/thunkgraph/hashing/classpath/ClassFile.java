package dev.thunkgraph.hashing.classpath;

import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.NoBytecodeException;
import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.bytecode.PerClassMap;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** The parsed bytecode of a loaded class, with look-ups of its members and supertypes. */
public final class ClassFile {
  private static final ClassValue<ClassFile> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected ClassFile computeValue(Class<?> type) {
          return new ClassFile(type);
        }
      };

  private static final ClassValue<Set<String>> VIRTUAL_METHODS =
      new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> type) {
          return findVirtualMethods(type);
        }
      };

  private static final PerClassMap<String, Field> FIELDS = new PerClassMap<>();

  public final Class<?> type;
  public final byte[] bytes;
  public final Bytecode code;
  public final ClassNode node;

  private ClassFile(Class<?> type) {
    this.type = type;
    byte[] found = read(type);
    if (found == null) {
      throw new NoBytecodeException(type.getName());
    }
    bytes = found;
    code = new Bytecode(type.getName(), bytes);
    node = code.node;
  }

  public static ClassFile of(Class<?> type) {
    return OF_CLASS.get(type);
  }

  private static byte @Nullable [] read(Class<?> type) {
    // JShell swaps the methods of classes that are already loaded.
    if (type.isHidden() || type.getName().startsWith("REPL.$JShell$")) {
      return null;
    }
    String name = type.getName().replace('.', '/') + ".class";
    ClassPathEntry entry = ClassOrigin.of(type).entry;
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
      throw new NoBytecodeException(type.getName() + " (" + e + ")");
    }
  }

  /** The class that {@code from} means by a name, not initialised; null if there is none. */
  public static @Nullable Class<?> load(Class<?> from, String internalName) {
    return load(from.getClassLoader(), internalName);
  }

  public static @Nullable Class<?> load(@Nullable ClassLoader loader, String internalName) {
    try {
      return Class.forName(internalName.replace('/', '.'), false, loader);
    } catch (ClassNotFoundException | LinkageError absent) {
      return null;
    }
  }

  public static void initialise(Class<?> type) {
    try {
      Class.forName(type.getName(), true, type.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      throw new NoBytecodeException(type, e);
    }
  }

  /** A library may have classes that work only where it has no need of them. */
  public static boolean tryToInitialise(Class<?> type) {
    try {
      initialise(type);
      return true;
    } catch (NoBytecodeException unusable) {
      return false;
    }
  }

  /** Whether this thread is in the initialiser of a class. */
  public static boolean isInitialising(Class<?> type) {
    for (StackTraceElement frame : Thread.currentThread().getStackTrace()) {
      if (frame.getMethodName().equals("<clinit>") && frame.getClassName().equals(type.getName())) {
        return true;
      }
    }
    return false;
  }

  /** It is the same object each time. */
  public static Field declaredField(Class<?> type, String name) {
    Map<String, Field> known = FIELDS.get(type);
    try {
      Field field = type.getDeclaredField(name);
      return Objects.requireNonNullElse(known.putIfAbsent(name, field), field);
    } catch (NoSuchFieldException e) {
      throw LoaderEntries.rewritten(type.getName());
    } catch (NoClassDefFoundError e) {
      throw new NoBytecodeException(e.getMessage() + ", a field of " + type.getName());
    }
  }

  /** The names and descriptors of the methods that a subclass can override; none for null. */
  public static Set<String> virtualMethods(@Nullable Class<?> type) {
    return type == null ? Set.of() : VIRTUAL_METHODS.get(type);
  }

  private static Set<String> findVirtualMethods(Class<?> type) {
    int notVirtual = Modifier.STATIC | Modifier.PRIVATE;
    Set<String> signatures = new HashSet<>();
    for (Class<?> at : hierarchy(type)) {
      for (Method method : ClassOrigin.isBuiltIn(at) ? at.getDeclaredMethods() : new Method[0]) {
        if ((method.getModifiers() & notVirtual) == 0) {
          signatures.add(method.getName() + Type.getMethodDescriptor(method));
        }
      }
      for (MethodNode method :
          ClassOrigin.isBuiltIn(at) ? List.<MethodNode>of() : of(at).node.methods) {
        if ((method.access & notVirtual) == 0 && !method.name.equals("<init>")) {
          signatures.add(method.name + method.desc);
        }
      }
    }
    signatures.remove("finalize()V");
    return signatures;
  }

  /** A class, its superclasses, and then all of their interfaces. */
  public static List<Class<?>> hierarchy(Class<?> type) {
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

  /** Whether a class is a record or an enum, whose instances are likely to go between functions. */
  public static boolean isValue(Class<?> type) {
    return type.isRecord() || Enum.class.isAssignableFrom(type);
  }

  /** Whether a class is of values, or was written inside one that is. */
  public static boolean belongsToValue(Class<?> type) {
    Class<?> outer = type.getEnclosingClass();
    return isValue(type) || (outer != null && belongsToValue(outer));
  }

  /** Whether a class, a supertype or a member of those has an annotation for a library to find. */
  public static boolean isAnnotated(Class<?> type) {
    for (Class<?> at : hierarchy(type)) {
      if (!ClassOrigin.isBuiltIn(at) && of(at).hasAnnotations()) {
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
    return annotations != null && annotations.stream().anyMatch(ClassFile::isForeign);
  }

  private static boolean isForeign(AnnotationNode annotation) {
    return !annotation.desc.startsWith("Ljava/lang/") && !annotation.desc.endsWith("/NotInput;");
  }

  /** The field that {@code from} means; null if it is of a built-in class, or there is none. */
  public static @Nullable CodeElement resolveField(Class<?> from, String owner, String name) {
    Class<?> type = owner.startsWith("java/") ? null : load(from, owner);
    return type == null ? null : findField(type, name);
  }

  private static @Nullable CodeElement findField(@Nullable Class<?> type, String name) {
    if (type == null || ClassOrigin.isBuiltIn(type)) {
      return null;
    }
    if (of(type).code.field(name) != null) {
      return new CodeElement(CodeElement.Kind.FIELD, type, name, "");
    }
    for (Class<?> face : type.getInterfaces()) {
      CodeElement found = findField(face, name);
      if (found != null) {
        return found;
      }
    }
    return findField(type.getSuperclass(), name);
  }

  public @Nullable MethodNode method(String name, String descriptor) {
    return code.method(name + descriptor);
  }

  /** Whether a supertype of a class has a virtual method of this name and descriptor. */
  public static boolean overrides(Class<?> type, String signature) {
    boolean found = virtualMethods(type.getSuperclass()).contains(signature);
    for (Class<?> face : type.getInterfaces()) {
      found |= virtualMethods(face).contains(signature);
    }
    return found;
  }
}

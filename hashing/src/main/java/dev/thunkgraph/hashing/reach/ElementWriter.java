package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.NoBytecodeException;
import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.CodeElement;
import dev.thunkgraph.hashing.classpath.CodeElement.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodNode;

/**
 * Adds names and constants to the hash of one {@link CodeElement}, and records the elements that
 * they refer to.
 */
sealed class ElementWriter permits MethodBody.Writer {
  final HashBuilder sum = new HashBuilder();

  private final @Nullable Class<?> from;
  private final Numbering<CodeElement> edges = new Numbering<>();
  private final Numbering<CodeElement> reads = new Numbering<>();
  private final List<String> strings = new ArrayList<>();

  /** Names mean what they mean to the class {@code from}; without one, they are only text. */
  ElementWriter(@Nullable Class<?> from) {
    this.from = from;
  }

  ElementHash finish(String label) {
    return new ElementHash(label, sum.finish(), edges.items(), reads.items(), strings);
  }

  void edge(CodeElement target) {
    sum.add("edge").add(edges.numberOf(target));
  }

  void type(Class<?> type) {
    sum.add(JvmNames.stable(type.getName()));
    if (!ClassOrigin.isBuiltIn(type)) {
      edge(new CodeElement(Kind.TYPE, type));
    }
  }

  void type(String internalName) {
    if (internalName.startsWith("[")) {
      descriptor(internalName);
    } else if (internalName.startsWith("java/")) {
      sum.add(internalName);
    } else {
      Class<?> type = load(internalName);
      if (type == null) {
        sum.add("absent").add(internalName);
      } else {
        type(type);
      }
    }
  }

  void descriptor(String descriptor) {
    int done = 0;
    for (int at = descriptor.indexOf('L'); at >= 0; at = descriptor.indexOf('L', done)) {
      sum.add(descriptor.substring(done, at));
      done = descriptor.indexOf(';', at);
      type(descriptor.substring(at + 1, done));
    }
    sum.add(descriptor.substring(done));
  }

  /** An edge to a class that is not built in. */
  void reach(Kind kind, String internalName) {
    Class<?> type = find(internalName);
    if (type != null) {
      edge(new CodeElement(kind, type));
    }
  }

  @Nullable Class<?> load(String internalName) {
    return from == null ? null : ClassFile.load(from, internalName);
  }

  private @Nullable Class<?> find(String internalName) {
    boolean plain = !internalName.startsWith("java/") && !internalName.startsWith("[");
    Class<?> type = plain ? load(internalName) : null;
    return type == null || ClassOrigin.isBuiltIn(type) ? null : type;
  }

  void call(String owner, String name, String descriptor) {
    type(owner);
    descriptor(descriptor);
    Class<?> type = find(owner);
    if (type != null && from != null && isElsewhere(type, from)) {
      sum.add(name);
      edge(new CodeElement(Kind.CALL, type, name, descriptor));
    } else {
      resolve(type, name, descriptor);
    }
  }

  /** Whether a class may be a library's, whose bytecode need not be read here. */
  private static boolean isElsewhere(Class<?> type, Class<?> from) {
    return !JvmNames.organisationOf(JvmNames.internal(type))
        .equals(JvmNames.organisationOf(JvmNames.internal(from)));
  }

  /** Edges to the methods that a call on {@code type} can mean. */
  void resolve(@Nullable Class<?> type, String name, String descriptor) {
    boolean numbered = false;
    for (Class<?> at : type == null ? List.<Class<?>>of() : ClassFile.hierarchy(type)) {
      if (ClassOrigin.isBuiltIn(at)) {
        continue;
      }
      MethodNode method = ClassFile.of(at).method(name, descriptor);
      if (method != null) {
        edge(new CodeElement(Kind.METHOD, at, name, descriptor));
        numbered = isNumbered(method);
        // Among interfaces, the first that is found need not be the most specific.
        if (!at.isInterface() || at == type) {
          break;
        }
      }
    }
    sum.add(numbered ? "" : name);
  }

  /** Whether the compiler made up the method's name, as it does for a lambda. */
  static boolean isNumbered(MethodNode method) {
    boolean isInternal =
        (method.access & Opcodes.ACC_SYNTHETIC) != 0
            && (method.access & (Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC)) != 0;
    return isInternal || method.name.startsWith("lambda$");
  }

  void field(String owner, String name, String descriptor, boolean isRead) {
    type(owner);
    sum.add(name);
    descriptor(descriptor);
    CodeElement field = from == null ? null : ClassFile.resolveField(from, owner, name);
    if (field != null) {
      edge(field);
      if (isRead) {
        reads.add(field);
      }
    }
  }

  /** The JDK finds an enum's constants from its class alone, through {@code values()}. */
  void enumConstants(String internalName) {
    Class<?> type = find(internalName);
    if (type != null && type.isEnum()) {
      call(internalName, "values", "()[L" + internalName + ";");
    }
  }

  void constant(Object constant) {
    sum.add(constant.getClass().getName());
    if (constant instanceof Type type) {
      descriptor(type.getDescriptor());
      if (type.getSort() == Type.OBJECT) {
        enumConstants(type.getInternalName());
        reach(Kind.MEMBERS, type.getInternalName());
      }
    } else if (constant instanceof Handle handle) {
      handle(handle);
    } else if (constant instanceof ConstantDynamic dynamic) {
      Object[] arguments = new Object[dynamic.getBootstrapMethodArgumentCount()];
      for (int i = 0; i < arguments.length; i++) {
        arguments[i] = dynamic.getBootstrapMethodArgument(i);
      }
      dynamic(dynamic.getName(), dynamic.getDescriptor(), dynamic.getBootstrapMethod(), arguments);
    } else if (constant instanceof Double number) {
      sum.add(Double.doubleToRawLongBits(number));
    } else if (constant instanceof Float number) {
      sum.add(Float.floatToRawIntBits(number));
    } else {
      sum.add(constant.toString());
      if (constant instanceof String text) {
        strings.add(text);
      }
    }
  }

  void dynamic(String name, String descriptor, Handle bootstrap, Object[] arguments) {
    sum.add(name).add(arguments.length);
    descriptor(descriptor);
    handle(bootstrap);
    if (bootstrap.getOwner().equals("java/lang/invoke/ConstantBootstraps")
        && (bootstrap.getName().contains("Static") || bootstrap.getName().contains("VarHandle"))) {
      throw new NoBytecodeException("the dynamic constant " + name);
    }
    for (Object argument : arguments) {
      constant(argument);
    }
    Type made =
        descriptor.startsWith("(") ? Type.getReturnType(descriptor) : Type.getType(descriptor);
    if (made.getSort() == Type.OBJECT) {
      reach(Kind.INSTANCE, made.getInternalName());
      enumConstants(made.getInternalName());
    }
  }

  void handle(Handle handle) {
    int tag = handle.getTag();
    sum.add(tag);
    if (tag <= Opcodes.H_PUTSTATIC) {
      field(handle.getOwner(), handle.getName(), handle.getDesc(), tag <= Opcodes.H_GETSTATIC);
    } else {
      call(handle.getOwner(), handle.getName(), handle.getDesc());
      if (tag == Opcodes.H_NEWINVOKESPECIAL) {
        reach(Kind.INSTANCE, handle.getOwner());
      }
    }
  }
}

package dev.thunkgraph.hashing.code;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.code.Target.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Searches the program, and not just what one function reaches. */
final class Users {
  private static final int OPEN = Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED;

  private static final Pattern FUNCTION = Pattern.compile("lambda\\$.*\\$\\p{XDigit}+\\$\\d+");

  private Users() {}

  /** The methods that mention a field. */
  static List<Target> of(Target field) {
    ClassFile owner = ClassFile.of(field.type);
    List<Target> users = owner.users.get(field.name);
    if (users == null) {
      users = new ArrayList<>();
      for (Class<?> type :
          suspects(field, Objects.requireNonNull(owner.field(field.name)).access)) {
        ClassFile file = ClassFile.of(type);
        for (MethodNode method : file.node.methods) {
          for (AbstractInsnNode instruction : method.instructions) {
            if (FieldUses.refersTo(file, instruction, field)) {
              users.add(new Target(Kind.METHOD, type, method.name, method.desc));
              break;
            }
          }
        }
      }
      owner.users.put(field.name, users);
    }
    return users;
  }

  /**
   * Who may call a method.
   *
   * @param methods all but serializable lambdas: those are the bodies of functions, which are pure
   * @param isInFunction whether it is the body of a function, or one calls it
   */
  record Callers(List<Target> methods, boolean isInFunction) {}

  static List<Target> callersOf(Target callee) {
    return callers(callee).methods;
  }

  /** Whether only the launcher or a library calls a method, and it uses what it is given. */
  static boolean takesOutsideInput(Target target) {
    Callers callers = callers(target);
    if (!callers.methods.isEmpty() || callers.isInFunction) {
      return false;
    }
    MethodNode method = codeOf(target);
    int slots = (Type.getArgumentsAndReturnSizes(method.desc) >> 2) - (isStatic(target) ? 1 : 0);
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof VarInsnNode local && local.var < slots) {
        return true;
      }
    }
    return false;
  }

  static boolean isStatic(Target method) {
    return (codeOf(method).access & Opcodes.ACC_STATIC) != 0;
  }

  /** Whether javac gives a method this name for being the body of a serializable lambda. */
  static boolean isFunction(String methodName) {
    return FUNCTION.matcher(methodName).matches();
  }

  static boolean isCallOf(AbstractInsnNode instruction, Target callee) {
    return instruction instanceof MethodInsnNode call
        && mayMean(call.owner, call.name, call.desc, callee);
  }

  private static boolean mayMean(String owner, String name, String descriptor, Target callee) {
    return name.equals(callee.name)
        && descriptor.equals(callee.descriptor)
        && (!name.equals("<init>") || owner.equals(Type.getInternalName(callee.type)));
  }

  private static MethodNode codeOf(Target method) {
    return Objects.requireNonNull(ClassFile.of(method.type).method(method.name, method.descriptor));
  }

  private static Callers callers(Target callee) {
    MethodNode called = codeOf(callee);
    Map<MethodNode, Callers> known = ClassFile.of(callee.type).callers;
    Callers callers = known.get(called);
    if (callers == null) {
      callers = findCallers(callee, called.access);
      known.put(called, callers);
    }
    return callers;
  }

  private static Callers findCallers(Target callee, int access) {
    Numbering<Target> methods = new Numbering<>();
    boolean isInFunction = false;
    for (Class<?> type : suspects(callee, access)) {
      for (MethodNode method : ClassFile.of(type).node.methods) {
        for (AbstractInsnNode instruction : method.instructions) {
          String factory = factoryOf(instruction, callee);
          if (factory.isEmpty() && !isCallOf(instruction, callee)) {
            continue;
          }
          if (factory.equals("altMetafactory") || isFunction(method.name)) {
            isInFunction = true;
          } else {
            methods.add(new Target(Kind.METHOD, type, method.name, method.desc));
          }
        }
      }
    }
    return new Callers(methods.items(), isInFunction);
  }

  /** The JDK's method by which an instruction makes a lambda of {@code callee}; or none. */
  private static String factoryOf(AbstractInsnNode instruction, Target callee) {
    return instruction instanceof InvokeDynamicInsnNode call
            && call.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")
            && call.bsmArgs[1] instanceof Handle handle
            && mayMean(handle.getOwner(), handle.getName(), handle.getDesc(), callee)
        ? call.bsm.getName()
        : "";
  }

  private static List<Class<?>> suspects(Target member, int access) {
    if ((access & Opcodes.ACC_PRIVATE) != 0) {
      return List.of(member.type.getNestMembers());
    }
    Entry home = Origin.of(member.type).entry;
    if (home == null) {
      return classesInMemory(member.type);
    }
    String word = new String(member.name.getBytes(UTF_8), ISO_8859_1);

    List<Class<?>> suspects = new ArrayList<>();
    for (Entry entry : Loader.classPath(member.type)) {
      for (String name : filesToSearch(entry, member.type, access)) {
        if (name.endsWith(".class") && entry.mentions(name, word)) {
          Class<?> type = ClassFile.load(member.type, name.substring(0, name.lastIndexOf('.')));
          if (type != null && !Origin.isFixed(type)) {
            suspects.add(type);
          }
        }
      }
    }
    return suspects;
  }

  /** Of other jars, only the packages of the same organisation are searched. */
  private static Collection<String> filesToSearch(Entry entry, Class<?> owner, int access) {
    boolean isOpen = (access & OPEN) != 0;
    if (!entry.isJar || entry == Origin.of(owner).entry) {
      return entry.filesUnder(isOpen ? "" : owner.getPackageName().replace('.', '/'));
    }
    if (!isOpen) {
      return List.of();
    }
    String folder = OwnCode.folderOfProgram(owner);
    return folder.isEmpty()
        ? entry.files().stream().filter(name -> name.indexOf('/') < 0).toList()
        : entry.filesUnder(folder);
  }

  /** Classes that cannot be listed are found from one of them, and from the main class. */
  static List<Class<?>> classesInMemory(Class<?> start) {
    Numbering<Class<?>> found = new Numbering<>();
    found.add(start);
    Path source = Origin.of(start).source;
    if (source != null) {
      String name = String.valueOf(source.getFileName()).replace(".java", "");
      String prefix = start.getPackageName().isEmpty() ? "" : start.getPackageName() + ".";
      addIfBeside(start, prefix + name, found);
    }
    for (int i = 0; i < found.items().size(); i++) {
      for (String name : Contents.classesNamedBy(ClassFile.of(found.items().get(i)).bytes)) {
        addIfBeside(start, name, found);
      }
    }
    return found.items();
  }

  private static void addIfBeside(Class<?> start, String name, Numbering<Class<?>> found) {
    Class<?> type = name.startsWith("[") ? null : ClassFile.load(start, name);
    if (type != null && type.getClassLoader() == start.getClassLoader() && !Origin.isFixed(type)) {
      found.add(type);
    }
  }

  /** An expression that makes lambdas, and the method in which it stands. */
  record Site(Target method, InvokeDynamicInsnNode instruction) {}

  /**
   * The expressions that can have made a lambda that is not serializable. Its class tells only the
   * class that made it, its interface, and how much it captures.
   */
  static List<Site> sitesOf(Class<?> lambda) {
    String name = lambda.getName();
    Class<?> host = ClassFile.load(lambda, name.substring(0, name.indexOf("$$Lambda")));
    List<Site> sites = new ArrayList<>();
    if (host == null) {
      return sites;
    }
    String made = ")" + lambda.getInterfaces()[0].descriptorString();
    int captures = lambda.getDeclaredConstructors()[0].getParameterCount();
    for (MethodNode method : ClassFile.of(host).node.methods) {
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction instanceof InvokeDynamicInsnNode call
            && call.desc.endsWith(made)
            && Type.getArgumentCount(call.desc) == captures
            && !method.name.equals("$deserializeLambda$")) {
          sites.add(new Site(new Target(Kind.SETUP, host, method.name, method.desc), call));
        }
      }
    }
    return sites;
  }
}

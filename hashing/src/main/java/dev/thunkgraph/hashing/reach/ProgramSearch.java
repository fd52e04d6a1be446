package dev.thunkgraph.hashing.reach;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.LambdaSite;
import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.bytecode.PerClassMap;
import dev.thunkgraph.hashing.bytecode.PerClassSlot;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.ClassPathEntry;
import dev.thunkgraph.hashing.classpath.CodeElement;
import dev.thunkgraph.hashing.classpath.CodeElement.Kind;
import dev.thunkgraph.hashing.effects.FieldUse;
import dev.thunkgraph.hashing.effects.FieldUses;
import dev.thunkgraph.hashing.libraries.OwnCode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds the users of a field and the callers of a method in the whole program, and not just in what
 * one function reaches.
 */
public final class ProgramSearch {
  private static final int CLASS_TAG = 7;
  private static final int OPEN = Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED;

  /** How the methods start or end that have work done while their caller goes on. */
  private static final List<String> TASK_STARTERS =
      List.of("submit", "start", "execute", "schedule", "Async");

  private static final PerClassMap<String, List<CodeElement>> USERS = new PerClassMap<>();
  private static final PerClassMap<MethodNode, Callers> CALLERS = new PerClassMap<>();
  private static final PerClassSlot<Boolean> STARTS_TASKS = new PerClassSlot<>();

  /** The files of loaders that have no class path, by name. */
  private static final Map<ClassLoader, Map<String, byte[]>> LISTED = new WeakHashMap<>();

  private ProgramSearch() {}

  /** Has the classes of a loader searched, for the members of its own classes and its parent's. */
  public static void addLoader(ClassLoader loader, Map<String, byte[]> files) {
    synchronized (LISTED) {
      LISTED.put(loader, files);
    }
  }

  /** The methods that mention a field. */
  static List<CodeElement> of(CodeElement field) {
    ClassFile owner = ClassFile.of(field.type);
    List<CodeElement> users = USERS.get(field.type).get(field.name);
    if (users == null) {
      users = new ArrayList<>();
      for (Class<?> type :
          candidates(
              field.type,
              field.name,
              Objects.requireNonNull(owner.code.field(field.name)).access)) {
        ClassFile file = ClassFile.of(type);
        for (MethodNode method : file.node.methods) {
          for (AbstractInsnNode instruction : method.instructions) {
            if (FieldUses.refersTo(file, instruction, field)) {
              users.add(new CodeElement(Kind.METHOD, type, method.name, method.desc));
              break;
            }
          }
        }
      }
      USERS.get(field.type).put(field.name, users);
    }
    return users;
  }

  /** The methods that assign a field, but for the initialisers of its own class. */
  static List<CodeElement> assignersOf(CodeElement field) {
    List<CodeElement> assigners = new ArrayList<>();
    for (CodeElement user : of(field)) {
      if (!FieldRoles.initialises(user, field)
          && FieldUses.of(user, field).contains(FieldUse.ASSIGN)) {
        assigners.add(user);
      }
    }
    return assigners;
  }

  /** Who may call a method, but for serializable lambdas: those are the bodies of functions. */
  static List<CodeElement> callersOf(CodeElement callee) {
    return callers(callee).methods;
  }

  /** Whether a method is the body of a function, or such a body calls it. */
  static boolean isInFunction(CodeElement method) {
    return callers(method).isInFunction;
  }

  /** Who may call a method, the bodies of functions included. */
  static List<CodeElement> allCallersOf(CodeElement callee) {
    return callers(callee).all;
  }

  record Callers(List<CodeElement> methods, boolean isInFunction, List<CodeElement> all) {}

  private static Callers callers(CodeElement callee) {
    MethodNode called = codeOf(callee);
    Map<MethodNode, Callers> known = CALLERS.get(callee.type);
    Callers callers = known.get(called);
    if (callers == null) {
      callers = findCallers(callee, called.access);
      known.put(called, callers);
    }
    return callers;
  }

  /** All the classes of a program that can be loaded. They are not initialised. */
  public static List<Class<?>> classesOf(OwnCode own) {
    Numbering<Class<?>> found = new Numbering<>();
    if (ClassOrigin.of(own.function).entry == null) {
      found.addAll(classesInMemory(own.function.getNestHost()));
    }
    for (ClassPathEntry entry : own.entries()) {
      for (String file : own.filesIn(entry)) {
        Class<?> type = ClassFile.load(own.function, file.substring(0, file.lastIndexOf('.')));
        if (type != null && own.contains(type)) {
          found.add(type);
        }
      }
    }
    return found.items();
  }

  /** Whether javac gives a method this name for being the body of a serializable lambda. */
  private static boolean isFunction(String methodName) {
    // Unlike lambda$main$0, lambda$main$7c3a21f$1 has a checksum in it.
    return methodName.startsWith("lambda$") && methodName.split("\\$", -1).length > 3;
  }

  /** Whether any method of a class's program submits a root or a task, or starts a thread. */
  static boolean startsTasks(Class<?> main) {
    Boolean known = STARTS_TASKS.get(main).get();
    if (known == null) {
      known = findTaskStart(main);
      STARTS_TASKS.get(main).set(known);
    }
    return known;
  }

  private static boolean findTaskStart(Class<?> main) {
    String organisation = JvmNames.organisationOf(JvmNames.internal(main));
    for (String word : TASK_STARTERS) {
      for (Class<?> type : candidates(main, word, Opcodes.ACC_PUBLIC)) {
        if (JvmNames.organisationOf(JvmNames.internal(type)).equals(organisation)
            && startsTask(type, word)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean startsTask(Class<?> type, String word) {
    for (MethodNode method : ClassFile.of(type).node.methods) {
      for (AbstractInsnNode instruction : method.instructions) {
        // Not String.startsWith, Matcher.start or Stats.executed.
        if (instruction instanceof MethodInsnNode call
            && (call.name.startsWith(word) || call.name.endsWith(word))
            && !call.desc.matches(".*\\)[ZIJ]")) {
          return true;
        }
      }
    }
    return false;
  }

  static boolean isCallOf(AbstractInsnNode instruction, CodeElement callee) {
    return instruction instanceof MethodInsnNode call
        && mayMean(call.owner, call.name, call.desc, callee)
        && (call.getOpcode() == Opcodes.INVOKESTATIC)
            == ((codeOf(callee).access & Opcodes.ACC_STATIC) != 0);
  }

  private static boolean mayMean(String owner, String name, String descriptor, CodeElement callee) {
    return name.equals(callee.name)
        && descriptor.equals(callee.descriptor)
        && (!name.equals("<init>") || owner.equals(Type.getInternalName(callee.type)));
  }

  static MethodNode codeOf(CodeElement method) {
    return Objects.requireNonNull(ClassFile.of(method.type).method(method.name, method.descriptor));
  }

  private static Callers findCallers(CodeElement callee, int access) {
    boolean isInFunction = false;
    Numbering<CodeElement> methods = new Numbering<>();
    Numbering<CodeElement> all = new Numbering<>();

    for (Class<?> type : candidates(callee.type, callee.name, access)) {
      for (MethodNode method : ClassFile.of(type).node.methods) {
        for (AbstractInsnNode instruction : method.instructions) {
          String factory = factoryOf(instruction, callee);
          if (factory.isEmpty() && !isCallOf(instruction, callee)) {
            continue;
          }
          CodeElement caller = new CodeElement(Kind.METHOD, type, method.name, method.desc);
          all.add(caller);
          if (factory.equals("altMetafactory") || isFunction(method.name)) {
            isInFunction = true;
          } else {
            methods.add(caller);
          }
        }
      }
    }
    return new Callers(methods.items(), isInFunction, all.items());
  }

  /** The JDK's method by which an instruction makes a lambda of {@code callee}; or none. */
  private static String factoryOf(AbstractInsnNode instruction, CodeElement callee) {
    LambdaSite site = LambdaSite.of(instruction);
    return site != null
            && mayMean(site.body().getOwner(), site.body().getName(), site.body().getDesc(), callee)
        ? site.factory()
        : "";
  }

  /** The classes that may mention a member of {@code owner}. */
  private static List<Class<?>> candidates(Class<?> owner, String member, int access) {
    if ((access & Opcodes.ACC_PRIVATE) != 0) {
      return List.of(owner.getNestMembers());
    }
    ClassPathEntry home = ClassOrigin.of(owner).entry;
    String word = new String(member.getBytes(UTF_8), ISO_8859_1);
    List<Class<?>> found = listedClassesWith(word, owner.getClassLoader());
    if (home == null) {
      classesInMemory(owner).stream().filter(type -> !found.contains(type)).forEach(found::add);
      return found;
    }
    OwnCode own = new OwnCode(owner);
    boolean searchesAll = (access & OPEN) != 0 && !owner.getPackageName().isEmpty();
    for (ClassPathEntry entry : searchesAll ? own.entries() : own.classPath.entries()) {
      for (String name : filesToSearch(entry, owner, access)) {
        if (name.endsWith(".class") && entry.mentions(name, word)) {
          Class<?> type = ClassFile.load(owner, name.substring(0, name.lastIndexOf('.')));
          if (type != null && !ClassOrigin.isBuiltIn(type)) {
            found.add(type);
          }
        }
      }
    }
    return found;
  }

  private static List<Class<?>> listedClassesWith(String word, @Nullable ClassLoader owner) {
    Map<ClassLoader, Map<String, byte[]>> listed;
    synchronized (LISTED) {
      listed = new HashMap<>(LISTED);
    }
    listed.keySet().removeIf(loader -> loader != owner && loader.getParent() != owner);
    List<Class<?>> found = new ArrayList<>();
    listed.forEach(
        (loader, files) ->
            files.forEach(
                (name, bytes) -> {
                  if (name.endsWith(".class") && new String(bytes, ISO_8859_1).contains(word)) {
                    Class<?> type =
                        ClassFile.load(loader, name.substring(0, name.lastIndexOf('.')));
                    if (type != null) {
                      found.add(type);
                    }
                  }
                }));
    return found;
  }

  /** Of other jars, only the packages of the same organisation are searched. */
  private static Collection<String> filesToSearch(
      ClassPathEntry entry, Class<?> owner, int access) {
    boolean isOpen = (access & OPEN) != 0;
    if (!entry.isJar || entry == ClassOrigin.of(owner).entry) {
      return entry.filesUnder(isOpen ? "" : owner.getPackageName().replace('.', '/'));
    }
    if (!isOpen) {
      return List.of();
    }
    String folder = JvmNames.organisationOf(JvmNames.internal(owner));
    return folder.isEmpty()
        ? entry.files().stream().filter(name -> name.indexOf('/') < 0).toList()
        : entry.filesUnder(folder);
  }

  /** Classes that cannot be listed are found from one of them, and from the main class. */
  public static List<Class<?>> classesInMemory(Class<?> start) {
    Numbering<Class<?>> found = new Numbering<>();
    found.add(start);
    Path source = ClassOrigin.of(start).source;
    if (source != null) {
      String name = String.valueOf(source.getFileName()).replace(".java", "");
      String prefix = start.getPackageName().isEmpty() ? "" : start.getPackageName() + ".";
      addIfBeside(start, prefix + name, found);
    }
    for (int i = 0; i < found.items().size(); i++) {
      for (String name : classesNamedBy(ClassFile.of(found.items().get(i)).bytes)) {
        addIfBeside(start, name, found);
      }
    }
    return found.items();
  }

  private static void addIfBeside(Class<?> start, String name, Numbering<Class<?>> found) {
    Class<?> type = name.startsWith("[") ? null : ClassFile.load(start, name);
    if (type != null
        && type.getClassLoader() == start.getClassLoader()
        && !ClassOrigin.isBuiltIn(type)) {
      found.add(type);
    }
  }

  /** The classes in a constant pool. */
  private static List<String> classesNamedBy(byte[] classFile) {
    ClassReader reader = new ClassReader(classFile);
    List<String> names = new ArrayList<>();
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int i = 1; i < reader.getItemCount(); i++) {
      int offset = reader.getItem(i);
      if (offset > 0 && reader.readByte(offset - 1) == CLASS_TAG) {
        names.add(reader.readUTF8(offset, buffer));
      }
    }
    return names;
  }
}

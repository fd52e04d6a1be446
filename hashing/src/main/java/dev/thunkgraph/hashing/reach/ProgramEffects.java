package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.StringPattern;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.ClassPathEntry;
import dev.thunkgraph.hashing.classpath.CodeElement;
import dev.thunkgraph.hashing.classpath.CodeElement.Kind;
import dev.thunkgraph.hashing.effects.CallGraph;
import dev.thunkgraph.hashing.effects.ComparedTypes;
import dev.thunkgraph.hashing.effects.Effect;
import dev.thunkgraph.hashing.effects.EffectScan;
import dev.thunkgraph.hashing.effects.EffectSet;
import dev.thunkgraph.hashing.effects.EscapeAnalysis;
import dev.thunkgraph.hashing.effects.KnownLibraries;
import dev.thunkgraph.hashing.effects.StackTraces;
import dev.thunkgraph.hashing.effects.TypeInfoAnnotations;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The effects of the program's own code that a function can run, and the calls that this code makes
 * into libraries.
 */
public final class ProgramEffects {
  /** How much of the program's classes reflection can reach. Each level has all before it. */
  public enum Reflection {
    NONE,
    /** Fields, constructors, getters, setters and annotated methods. */
    PROPERTIES,
    /** All instance methods, of any value that an argument may hold too. */
    METHODS,
    /** Static members too. */
    STATICS;

    public boolean includes(Reflection other) {
      return compareTo(other) >= 0;
    }
  }

  public final EffectSet findings;

  /** See {@code LibrarySummary#of}. */
  public final SortedSet<String> requests = new TreeSet<>();

  /** The program's classes that reflection is shown, besides those which the code names. */
  public final List<Class<?>> shown = new ArrayList<>();

  /** The program's classes that are made by name, or as services. */
  public final List<Class<?>> constructed = new ArrayList<>();

  private final ReachableCode reach;
  private final Program program = new Program();
  private final CallGraph graph = new CallGraph(program);

  private @Nullable ComparedTypes compared;

  /** With {@code isValue}, the first root is a class whose instances go to unknown code. */
  ProgramEffects(ReachableCode reach, List<ReachRoot> roots, boolean isValue) {
    this.reach = reach;
    for (ReachRoot root : roots) {
      program.loaders.add(root.type.getClassLoader());
    }
    for (ReachRoot root : roots) {
      enter(root);
    }
    if (isValue) {
      enterOverrides(roots.get(0).type);
    }
    for (CodeElement members : reach.reflected) {
      enterMembers(members);
    }
    EffectScan scan = new EffectScan(graph, reach.own.classPath, new KnownLibraries(List.of()));
    findings = scan.run();
    for (String name : scan.constructed) {
      Class<?> type = program.load(name);
      if (type != null && reach.isOwn(type)) {
        constructed.add(type);
      } else {
        request("members", name, "");
      }
    }
    gatherRequests();
    gatherMetadata();
    if (reach.reflection != Reflection.NONE) {
      gatherShown();
      for (CallGraph.Body body : graph.bodies) {
        if (StackTraces.handsOnException(body)) {
          findings.add(Effect.STACK_TRACE, "");
        }
      }
    }
  }

  /** Whether the function can put the name of a local variable into its result. */
  boolean showsVariableNames() {
    for (CallGraph.Body body : graph.bodies) {
      if (StackTraces.keepsNullPointerMessage(body)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a lazy field that now holds {@code made} was only filled on first use. */
  public boolean onlyInitialises(Field field, Object made) {
    List<?> question = List.of(field, made.getClass());
    Object answer = reach.answers.get(question);
    if (answer == null) {
      answer =
          !assignsFieldsOf(made.getClass())
              && new LazyInitialisation(reach).altersNoResult(field, made);
      reach.answers.put(question, answer);
    }
    return (Boolean) answer;
  }

  /** Whether the code reads no setting or resource, and calls no library. */
  boolean onlyComputes() {
    return findings.toList().isEmpty() && requests.isEmpty() && !readsOutside();
  }

  /** Whether the function makes tracked reads, which are in a call's trace and not in its key. */
  boolean readsOutside() {
    for (CallGraph.Site exit : graph.exits) {
      if (exit.owner.equals("dev/thunkgraph/graph/Outside")) {
        return true;
      }
    }
    return false;
  }

  /** Whether the function can assign a field of a class, other than while it makes an instance. */
  private boolean assignsFieldsOf(Class<?> type) {
    String owner = Type.getInternalName(type);
    for (CallGraph.Body body : graph.bodies) {
      for (AbstractInsnNode instruction : body.method.instructions) {
        if (instruction.getOpcode() == Opcodes.PUTFIELD
            && !body.method.name.equals("<init>")
            && ((FieldInsnNode) instruction).owner.equals(owner)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether the function can tell one instance of a class from another with the same content. */
  public synchronized boolean comparesByReference(Class<?> type) {
    compared = compared != null ? compared : new ComparedTypes(graph);
    return !type.isHidden()
        && !ClassFile.isValue(type)
        && compared.areComparedByReference(JvmNames.internal(type));
  }

  private void enter(ReachRoot root) {
    if (root.target != null && root.target.kind == Kind.METHOD) {
      graph.call(Type.getInternalName(root.type), root.target.name, root.target.descriptor);
    } else if (root.target != null) {
      // Reflection may be given the class, or any instance of it.
      graph.escaped.add(Type.getInternalName(root.type));
    } else if (root.calls.isEmpty()) {
      graph.instantiate(Type.getInternalName(root.type));
    }
    for (ReachRoot.Call call : root.calls) {
      graph.call(call.owner(), call.name(), call.descriptor());
      EscapeAnalysis.addResultOf(graph, call.owner(), call.name(), call.descriptor());
      for (Class<?> face : root.type.getInterfaces()) {
        graph.instantiate(Type.getInternalName(face));
      }
    }
    if (root.hasEscaped) {
      graph.escaped.add(Type.getInternalName(root.type));
    }
  }

  /** Any code that is given a value can call it through any of its supertypes. */
  private void enterOverrides(Class<?> value) {
    String name = Type.getInternalName(value);
    graph.escaped.add(name);
    for (Class<?> type : ClassFile.hierarchy(value)) {
      if (type.isInterface() && reach.isOwn(type)) {
        for (MethodNode method : ClassFile.of(type).node.methods) {
          if ((method.access & Opcodes.ACC_STATIC) == 0) {
            graph.call(name, method.name, method.desc);
          }
        }
      }
    }
    for (Class<?> constant : value.isEnum() ? value.getNestMembers() : new Class<?>[0]) {
      if (constant.getSuperclass() == value) {
        graph.instantiate(Type.getInternalName(constant));
        for (MethodNode method : ClassFile.of(constant).node.methods) {
          if (!method.name.startsWith("<")) {
            graph.call(Type.getInternalName(constant), method.name, method.desc);
          }
        }
      }
    }
    for (Class<?> type = value; type != null && reach.isOwn(type); type = type.getSuperclass()) {
      graph.callGetters(ClassFile.of(type).code);
      for (MethodNode method : ClassFile.of(type).node.methods) {
        if (ClassFile.overrides(type, method.name + method.desc)) {
          graph.call(name, method.name, method.desc);
        }
      }
    }
  }

  private void enterMembers(CodeElement members) {
    String name = Type.getInternalName(members.type);
    if (!reach.isOwn(members.type)) {
      request("members", name, "");
      return;
    }
    if (reach.reflection == Reflection.NONE) {
      return;
    }
    graph.instantiate(name);
    graph.escaped.add(name);
    for (MethodNode method : ClassFile.of(members.type).node.methods) {
      if (ElementHasher.isFindable(members, method)
          && (reach.reflection.includes(Reflection.METHODS) || isProperty(method))) {
        graph.call(name, method.name, method.desc);
      }
    }
  }

  private static boolean isProperty(MethodNode method) {
    return method.name.equals("<init>")
        || method.name.startsWith("set")
        || method.name.startsWith("with")
        || method.name.equals("build")
        || method.name.equals("valueOf")
        || method.name.equals("fromString")
        || method.visibleAnnotations != null
        || (method.desc.startsWith("()") && !method.desc.endsWith("V") && isAccessor(method));
  }

  /** A record's accessor has the name of its field, which starts in any way. */
  private static boolean isAccessor(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof FieldInsnNode field && field.name.equals(method.name)) {
        return true;
      }
    }
    return JvmNames.isGetter(method.name + method.desc);
  }

  private void gatherRequests() {
    for (CallGraph.Site exit : graph.exits) {
      request("call", exit.owner, " " + exit.name + " " + exit.descriptor);
    }
    for (String name : graph.instantiated) {
      request("new", name, "");
    }
    for (String text : requests.isEmpty() ? List.<String>of() : reach.strings) {
      if (KnownLibraries.letsDataNameTypes(text)) {
        requests.add("constant " + text);
        if (hasPropertyOfAnyClass()) {
          requests.add("constant " + KnownLibraries.ANY_TYPE_IN_DATA);
        }
      }
    }
  }

  /** Whether Jackson is told to take a class from the data for a member of another's type. */
  private boolean hasPropertyOfAnyClass() {
    for (CodeElement members : reach.reflected) {
      if (reach.isOwn(members.type)) {
        for (String name : TypeInfoAnnotations.typesIn(ClassFile.of(members.type).node)) {
          if (program.find(name) == null) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /**
   * A name may reach a search for resources in ways that are not followed, as through a library.
   */
  private void gatherMetadata() {
    for (String text : reach.strings) {
      int start = text.indexOf(ClassPathEntry.METADATA);
      if (start >= 0) {
        findings.add(Effect.RESOURCE, StringPattern.join(text.substring(start), ""));
      }
    }
  }

  private void request(String kind, String className, String rest) {
    Class<?> type = className.startsWith("java/") ? null : program.load(className);
    if (type != null
        && !ClassOrigin.isBuiltIn(type)
        && !reach.isOwn(type)
        && !KnownLibraries.isNotFollowed(className)) {
      requests.add(kind + " " + className + rest);
    }
  }

  private void gatherShown() {
    graph.findEscapes();
    SortedSet<String> names = new TreeSet<>(graph.escaped);
    for (String name : graph.instantiated) {
      if (program.find(name) != null && graph.hasEscaped(name)) {
        names.add(name);
      }
    }
    List<Class<?>> types = new ArrayList<>();
    for (String name : names) {
      Class<?> type = program.load(name);
      if (type != null && reach.isOwn(type)) {
        types.add(type);
      }
    }
    shown.addAll(reach.inOrderOfMention(types));
  }

  private final class Program implements CallGraph.Scope {
    final Set<@Nullable ClassLoader> loaders = new LinkedHashSet<>();
    private final Map<String, Optional<Class<?>>> classes = new HashMap<>();

    @Nullable Class<?> load(String className) {
      Optional<Class<?>> known = classes.get(className);
      if (known == null) {
        Class<?> type = null;
        for (ClassLoader loader : loaders) {
          type = type != null ? type : ClassFile.load(loader, className);
        }
        known = Optional.ofNullable(type);
        classes.put(className, known);
      }
      return known.orElse(null);
    }

    @Override
    public @Nullable Bytecode find(String className) {
      Class<?> type = className.startsWith("java/") ? null : load(className);
      return type != null && reach.isOwn(type) ? ClassFile.of(type).code : null;
    }

    @Override
    public Set<String> methodsOf(String outsideType) {
      return ClassFile.virtualMethods(load(outsideType));
    }

    @Override
    public boolean isProgram() {
      return true;
    }
  }
}

package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.Numbering;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * The methods that can run from some entry points, by rapid type analysis: a virtual call reaches
 * the classes that are instantiated. It is made once for a program's own code, and once for the
 * libraries that this calls.
 */
public final class CallGraph {
  /** Which code a graph follows. */
  public interface Scope {
    /** Null if the class is outside the scope, or absent. */
    @Nullable Bytecode find(String className);

    /** The names and descriptors of the methods that can be called through an outside type. */
    Set<String> methodsOf(String outsideType);

    /**
     * Whether this is a program's own code. Its static fields count by content, so its initialisers
     * are not followed. Outside code calls back only those objects that it is given.
     */
    boolean isProgram();
  }

  /** A method that can run. */
  public static final class Body {
    final Bytecode owner;
    public final MethodNode method;

    /** The entry point from which it was first reached. */
    final String entry;

    /** Whether it has callers that the graph does not show. */
    boolean isCalledFromOutside;

    private Body(Bytecode owner, MethodNode method, String entry) {
      this.owner = owner;
      this.method = method;
      this.entry = entry;
    }

    DataFlow flow() {
      return owner.flow(method);
    }

    /** Starting with that of {@code this}, if there is one. */
    List<Type> parameterTypes() {
      return operandTypes(owner.node.name, method.desc, flow().parameters.size());
    }
  }

  /** A call. A method reference has no instruction, and a call from outside no body either. */
  public static final class Site {
    final @Nullable Body from;
    final @Nullable MethodInsnNode instruction;
    public final String owner;
    public final String name;
    public final String descriptor;

    private Site(
        @Nullable Body from,
        @Nullable MethodInsnNode instruction,
        String owner,
        String name,
        String descriptor) {
      this.from = from;
      this.instruction = instruction;
      this.owner = owner;
      this.name = name;
      this.descriptor = descriptor;
    }

    /** What is called, for messages. */
    String callee() {
      return JvmNames.call(owner, name);
    }
  }

  public final Scope scope;
  public final List<Body> bodies = new ArrayList<>();

  /** The calls of methods outside the scope. */
  public final List<Site> exits = new ArrayList<>();

  /** The classes that have instances, and the outside types that those extend. */
  public final Set<String> instantiated = new LinkedHashSet<>();

  /** The types whose instances outside code may be given. Only a program's graph has them. */
  public final Set<String> escaped = new LinkedHashSet<>();

  /** The static fields that are read, as {@code owner.name}. */
  public final Set<String> statics = new LinkedHashSet<>();

  /** The constants in the bodies. */
  final Set<String> strings = new LinkedHashSet<>();

  final Set<String> classLiterals = new LinkedHashSet<>();

  private final Map<String, List<Site>> calls = new HashMap<>();
  private final Map<MethodNode, Body> reached = new HashMap<>();
  private final Map<String, List<String>> instancesOf = new HashMap<>();
  private final Map<String, Set<String>> invoked = new HashMap<>();
  private final Map<String, List<String>> supertypes = new HashMap<>();
  private final Set<String> initialised = new HashSet<>();

  /** Classes with methods that outside code would call, if it were given an instance. */
  private final Set<String> awaitingEscape = new LinkedHashSet<>();

  private String entry = "";
  private int scanned;
  private int searchedForEscapes;

  public CallGraph(Scope scope) {
    this.scope = scope;
  }

  /** The types of {@code count} operands, the first of which is a receiver if there is one more. */
  static List<Type> operandTypes(String owner, String descriptor, int count) {
    List<Type> types = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(descriptor)));
    if (count > types.size()) {
      types.add(0, Type.getObjectType(owner));
    }
    return types;
  }

  /** Names the entry point of all that is added from now on. */
  public void enter(String name) {
    entry = name;
  }

  /** Adds a call from outside, which may be virtual. */
  public void call(String owner, String name, String descriptor) {
    if (name.equals("<init>")) {
      instantiate(owner);
    }
    call(null, null, owner, name, descriptor, !name.equals("<init>"));
  }

  /** Adds a call from outside of each getter that a class declares. */
  public void callGetters(Bytecode type) {
    for (MethodNode method : type.node.methods) {
      if (JvmNames.isGetter(method.name + method.desc)
          && (method.access & Opcodes.ACC_STATIC) == 0) {
        call(type.node.name, method.name, method.desc);
      }
    }
  }

  /** Adds an object that is made by reflection, with any constructor. */
  public void construct(String className) {
    instantiate(className);
    escaped.add(className);
    Bytecode type = scope.find(className);
    for (MethodNode method : type == null ? List.<MethodNode>of() : type.node.methods) {
      if (method.name.equals("<init>") || method.name.equals("provider")) {
        call(className, method.name, method.desc);
      }
    }
  }

  public void instantiate(String className) {
    if (!instantiated.add(className) || scope.find(className) == null) {
      return;
    }
    initialise(className);
    for (String type : supertypesOf(className)) {
      instancesOf.putIfAbsent(type, new ArrayList<>());
      instancesOf.get(type).add(className);
      for (String signature : invoked.getOrDefault(type, Set.of())) {
        reachTargets(className, signature, true);
      }
      if (scope.find(type) == null) {
        instantiated.add(type);
      }
    }
    if (!callbacksOf(className).isEmpty()) {
      awaitingEscape.add(className);
    }
  }

  /** Follows all that has been added. */
  public void complete() {
    do {
      while (scanned < bodies.size()) {
        scan(bodies.get(scanned++));
      }
      for (String className : List.copyOf(awaitingEscape)) {
        if (!scope.isProgram() || hasEscaped(className)) {
          awaitingEscape.remove(className);
          for (String signature : callbacksOf(className)) {
            reachTargets(className, signature, true);
          }
        }
      }
    } while (scanned < bodies.size());
  }

  /** Whether outside code may get hold of an instance of a class. */
  public boolean hasEscaped(String className) {
    List<String> types = supertypesOf(className);
    for (String type : types) {
      Bytecode code = scope.find(type);
      String parent = code == null ? null : code.node.superName;
      if (parent != null && !parent.equals("java/lang/Object") && scope.find(parent) == null) {
        // It inherits code, which can hand it to anything.
        return true;
      }
    }
    findEscapes();
    return !Collections.disjoint(types, escaped);
  }

  public void findEscapes() {
    for (; searchedForEscapes < bodies.size(); searchedForEscapes++) {
      EscapeAnalysis.find(this, bodies.get(searchedForEscapes), escaped);
    }
  }

  public boolean reaches(MethodNode method) {
    return reached.containsKey(method);
  }

  /** The instantiated classes of a type. */
  public List<String> instancesOf(String type) {
    return instancesOf.getOrDefault(type, List.of());
  }

  /** The calls of methods with this name and descriptor, if that has a string in it. */
  List<Site> callsOf(String signature) {
    return calls.getOrDefault(signature, List.of());
  }

  /** Whether a call runs code of the scope, rather than code that it inherits from outside. */
  boolean declares(String className, String signature) {
    return !targets(className, signature).isEmpty();
  }

  private Set<String> callbacksOf(String className) {
    Set<String> callbacks = new LinkedHashSet<>();
    List<String> types = supertypesOf(className);
    for (String outside : types) {
      if (scope.find(outside) == null) {
        Set<String> callable = scope.methodsOf(outside);
        for (String type : types) {
          Bytecode code = scope.find(type);
          for (MethodNode method : code == null ? List.<MethodNode>of() : code.node.methods) {
            if (callable.contains(method.name + method.desc)) {
              callbacks.add(method.name + method.desc);
            }
          }
        }
      }
    }
    return callbacks;
  }

  /** A class and its supertypes, up to the first on each path that is outside the scope. */
  public List<String> supertypesOf(String className) {
    List<String> known = supertypes.get(className);
    if (known == null) {
      Numbering<String> all = new Numbering<>();
      all.add(className);
      for (int i = 0; i < all.items().size(); i++) {
        Bytecode type = scope.find(all.items().get(i));
        all.addAll(type == null ? List.of() : type.parents());
      }
      known = all.items();
      supertypes.put(className, known);
    }
    return known;
  }

  /** The classes whose declaration of a method a call on {@code className} can mean. */
  private List<Bytecode> targets(String className, String signature) {
    for (Bytecode at = scope.find(className); at != null; ) {
      if (at.method(signature) != null) {
        return List.of(at);
      }
      at = at.node.superName == null ? null : scope.find(at.node.superName);
    }
    List<Bytecode> faces = new ArrayList<>();
    for (String type : supertypesOf(className)) {
      Bytecode face = scope.find(type);
      if (face != null && face.method(signature) != null) {
        faces.add(face);
      }
    }
    return faces;
  }

  private void reachTargets(String className, String signature, boolean isFromOutside) {
    for (Bytecode owner : targets(className, signature)) {
      MethodNode method = Objects.requireNonNull(owner.method(signature));
      Body body = reached.get(method);
      if (body == null) {
        body = new Body(owner, method, entry);
        reached.put(method, body);
        bodies.add(body);
        initialise(owner.node.name);
      }
      body.isCalledFromOutside |= isFromOutside;
    }
  }

  private void initialise(String className) {
    if (!scope.isProgram() && initialised.add(className)) {
      for (String type : supertypesOf(className)) {
        Bytecode code = scope.find(type);
        if (code != null && code.method("<clinit>()V") != null) {
          reachTargets(type, "<clinit>()V", true);
        }
      }
    }
  }

  private void call(
      @Nullable Body from,
      @Nullable MethodInsnNode instruction,
      String owner,
      String name,
      String descriptor,
      boolean isVirtual) {
    String signature = name + descriptor;
    List<Bytecode> declaring = targets(owner, signature);
    if (declaring.isEmpty() || (declaring.get(0).node.access & Opcodes.ACC_INTERFACE) != 0) {
      for (String type : supertypesOf(owner)) {
        if (scope.find(type) == null
            && (type.equals(owner)
                || declaring.isEmpty()
                || scope.methodsOf(type).contains(signature))) {
          exits.add(new Site(from, instruction, type, name, descriptor));
        }
      }
    }
    if (instruction != null && descriptor.contains("Ljava/lang/String;")) {
      calls.putIfAbsent(signature, new ArrayList<>());
      calls.get(signature).add(new Site(from, instruction, owner, name, descriptor));
    }
    if (scope.find(owner) == null) {
      return;
    }
    // A program also calls methods of its arguments, which it never instantiates.
    if (!isVirtual || from == null || scope.isProgram() || isPrivate(declaring, signature)) {
      reachTargets(owner, signature, instruction == null);
    }
    invoked.putIfAbsent(owner, new LinkedHashSet<>());
    if (isVirtual && (invoked.get(owner).add(signature) || instruction == null)) {
      for (String className : instancesOf.getOrDefault(owner, List.of())) {
        reachTargets(className, signature, instruction == null);
      }
    }
  }

  private static boolean isPrivate(List<Bytecode> declaring, String signature) {
    MethodNode method = declaring.isEmpty() ? null : declaring.get(0).method(signature);
    return method != null && (method.access & Opcodes.ACC_PRIVATE) != 0;
  }

  private void scan(Body body) {
    entry = body.entry;
    for (AbstractInsnNode instruction : body.method.instructions) {
      int opcode = instruction.getOpcode();
      if (instruction instanceof MethodInsnNode call && !call.owner.startsWith("[")) {
        boolean isVirtual = opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE;
        call(body, call, call.owner, call.name, call.desc, isVirtual);
      } else if (opcode == Opcodes.NEW) {
        instantiate(((TypeInsnNode) instruction).desc);
      } else if (opcode == Opcodes.GETSTATIC) {
        readStatic(body, (FieldInsnNode) instruction);
      } else if (instruction instanceof LdcInsnNode load) {
        scanConstant(body, load.cst);
      } else if (instruction instanceof InvokeDynamicInsnNode call) {
        Type made = Type.getReturnType(call.desc);
        if (made.getSort() == Type.OBJECT) {
          instantiate(made.getInternalName());
        }
        scanConstant(body, call.bsm);
        for (Object argument : call.bsmArgs) {
          scanConstant(body, argument);
        }
      }
    }
  }

  private void readStatic(Body body, FieldInsnNode field) {
    if (field.owner.equals("java/lang/System")) {
      exits.add(new Site(body, null, field.owner, field.name, ""));
    }
    String type = declarerOf(field);
    if (type != null) {
      initialise(type);
      statics.add(type + "." + field.name);
    }
  }

  /** The class that declares a field; null if that is outside the scope. */
  @Nullable String declarerOf(FieldInsnNode field) {
    for (String type : supertypesOf(field.owner)) {
      Bytecode code = scope.find(type);
      if (code != null && code.field(field.name) != null) {
        return type;
      }
    }
    return null;
  }

  private void scanConstant(Body body, Object constant) {
    if (constant instanceof Handle handle && handle.getTag() > Opcodes.H_PUTSTATIC) {
      int tag = handle.getTag();
      if (tag == Opcodes.H_NEWINVOKESPECIAL) {
        instantiate(handle.getOwner());
      }
      boolean isVirtual = tag == Opcodes.H_INVOKEVIRTUAL || tag == Opcodes.H_INVOKEINTERFACE;
      call(body, null, handle.getOwner(), handle.getName(), handle.getDesc(), isVirtual);
    } else if (constant instanceof ConstantDynamic dynamic) {
      scanConstant(body, dynamic.getBootstrapMethod());
      for (int i = 0; i < dynamic.getBootstrapMethodArgumentCount(); i++) {
        scanConstant(body, dynamic.getBootstrapMethodArgument(i));
      }
    } else if (constant instanceof String text) {
      strings.add(text);
    } else if (constant instanceof Type type && type.getSort() == Type.OBJECT) {
      classLiterals.add(type.getInternalName());
      // The JDK finds an enum's constants from its class alone.
      Bytecode named = scope.isProgram() ? null : scope.find(type.getInternalName());
      if (named != null && (named.node.access & Opcodes.ACC_ENUM) != 0) {
        initialise(named.node.name);
      }
    }
  }
}

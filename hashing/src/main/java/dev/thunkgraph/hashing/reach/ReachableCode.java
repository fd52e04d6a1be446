package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.NoBytecodeException;
import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.bytecode.PerClassMap;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.CodeElement;
import dev.thunkgraph.hashing.classpath.CodeElement.Kind;
import dev.thunkgraph.hashing.classpath.LoaderEntries;
import dev.thunkgraph.hashing.libraries.OwnCode;
import dev.thunkgraph.hashing.reach.ProgramEffects.Reflection;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/**
 * The program's own code that is reachable from some roots, and its hash. Elements are numbered as
 * they are found, so the hash depends on their content and on how they refer to each other, but on
 * no name that the compiler generated.
 */
public final class ReachableCode {
  private static final PerClassMap<List<?>, ReachableCode> KNOWN = new PerClassMap<>();

  public final OwnCode own;
  public final Reflection reflection;
  public final Hash hash;
  public final NamedHashes parts = new NamedHashes();
  public final ProgramEffects behaviour;

  /** The hash of the names of its local variables; null unless a result can have one in it. */
  public final @Nullable Hash variableNames;

  /** The static fields that it reads. */
  public final List<Field> statics = new ArrayList<>();

  /** The members that reflection can find, class by class. */
  final List<CodeElement> reflected = new ArrayList<>();

  /** Its string constants. */
  public final List<String> strings = new ArrayList<>();

  public final FieldRoles roles = new FieldRoles(this);

  /** A cache for the callers of {@link #roles}, by their own keys. */
  public final Map<Object, Object> answers = new ConcurrentHashMap<>();

  private final boolean isValue;
  private final HashBuilder sum = new HashBuilder();
  private final Numbering<CodeElement> numbers = new Numbering<>();
  private final Set<CodeElement> queued = new HashSet<>();
  private final Deque<CodeElement> queue = new ArrayDeque<>();
  private final Map<CodeElement, List<CodeElement>> readers = new LinkedHashMap<>();
  private final Numbering<Class<?>> touched = new Numbering<>();

  /** With {@code isValue}, the first root is a class of values and not a function. */
  public static ReachableCode of(List<ReachRoot> roots, Reflection reflection, boolean isValue) {
    Class<?> first = firstOwn(roots);
    Map<List<?>, ReachableCode> known = KNOWN.get(first);
    ReachableCode reach = known.get(List.of(roots, reflection, isValue));
    if (reach == null) {
      // No lock is held here: this initialises classes, whose initialisers may ask for
      // fingerprints.
      reach = new ReachableCode(roots, first, reflection, isValue);
      known.put(List.of(List.copyOf(roots), reflection, isValue), reach);
    }
    return reach;
  }

  private static Class<?> firstOwn(List<ReachRoot> roots) {
    for (ReachRoot root : roots) {
      if (!ClassOrigin.isBuiltIn(root.type)) {
        return root.type;
      }
    }
    return roots.isEmpty() ? ReachableCode.class : roots.get(0).type;
  }

  private ReachableCode(
      List<ReachRoot> roots, Class<?> first, Reflection reflection, boolean isValue) {
    this.reflection = reflection;
    this.isValue = isValue;
    own = new OwnCode(first);
    for (ReachRoot root : roots) {
      if (root.target == null && root.calls.isEmpty() && !isOwn(root.type)) {
        sum.add(JvmNames.stable(root.type.getName()));
      } else {
        write(hashOf(root), null);
      }
    }
    for (int tried = 0; !queue.isEmpty(); ) {
      drain();
      for (; reflection != Reflection.NONE && tried < strings.size(); tried++) {
        addIfClassName(strings.get(tried));
      }
    }
    hash = sum.finish();
    // An initialiser may fill another class's registry, so all must have run before any is read.
    for (Class<?> type : touched.items()) {
      ClassFile.initialise(type);
    }
    findStatics();
    behaviour = new ProgramEffects(this, roots, isValue);
    variableNames = behaviour.showsVariableNames() ? hashVariableNames() : null;
  }

  private Hash hashVariableNames() {
    HashBuilder names = new HashBuilder();
    Map<Class<?>, Map<String, List<String>>> byClass = new HashMap<>();
    for (CodeElement method : numbers.items()) {
      if (method.kind == Kind.METHOD && isOwn(method.type)) {
        if (!byClass.containsKey(method.type)) {
          byClass.put(method.type, Bytecode.variableNames(ClassFile.of(method.type).bytes));
        }
        names.add(String.valueOf(byClass.get(method.type).get(method.name + method.descriptor)));
      }
    }
    return names.finish();
  }

  public boolean isOwn(Class<?> type) {
    return own.contains(type);
  }

  boolean contains(CodeElement method) {
    return queued.contains(method);
  }

  /** Whether reflection can read the fields of a class. */
  public boolean shows(Class<?> type) {
    return reflection != Reflection.NONE && queued.contains(new CodeElement(Kind.MEMBERS, type));
  }

  /** Whether a value's methods may hand what a static holds to a function that reads any of it. */
  public boolean isShownByValue(Field field) {
    for (CodeElement reader : readersOf(FieldRoles.target(field))) {
      if (ClassFile.belongsToValue(reader.type)) {
        return true;
      }
    }
    return isValue || ClassFile.isValue(own.function);
  }

  boolean readsNoFieldBut(CodeElement field) {
    return Set.of(field).containsAll(readers.keySet());
  }

  /** The methods here that read a field. */
  List<CodeElement> readersOf(CodeElement field) {
    return readers.getOrDefault(field, List.of());
  }

  /** An order that does not depend on the numbers of anonymous classes. */
  List<Class<?>> inOrderOfMention(List<Class<?>> types) {
    Numbering<Class<?>> ordered = new Numbering<>();
    for (Class<?> type : touched.items()) {
      ordered.addAll(types.contains(type) ? List.of(type) : List.of());
    }
    ordered.addAll(types);
    return ordered.items();
  }

  private void addIfClassName(String text) {
    boolean mayBe = !text.isEmpty() && text.length() < 256 && text.indexOf(' ') < 0;
    int last = Math.max(text.lastIndexOf('.'), text.lastIndexOf('$'));
    Class<?> named =
        mayBe
                && last > 0
                && last + 1 < text.length()
                && Character.isUpperCase(text.charAt(last + 1))
            ? ClassFile.load(own.function, text)
            : null;
    if (named != null && !ClassOrigin.isBuiltIn(named) && !named.isArray()) {
      enqueue(membersOf(named));
    }
  }

  /** What reflection can find in a class that it is given. */
  public CodeElement membersOf(Class<?> type) {
    return new CodeElement(reflection == Reflection.STATICS ? Kind.STATICS : Kind.MEMBERS, type);
  }

  private void enqueue(CodeElement target) {
    if (queued.add(target)) {
      queue.add(target);
    }
  }

  private void drain() {
    while (!queue.isEmpty()) {
      CodeElement target = queue.remove();
      sum.add(numbers.numberOf(target));
      if (target.kind == Kind.MEMBERS || target.kind == Kind.STATICS) {
        reflected.add(target);
      }
      if (isOwn(target.type)) {
        ElementHash hashed = ElementHasher.of(target);
        write(hashed, target);
        touched.add(target.type);
        if (target.kind != Kind.CALL) {
          parts.add(hashed.label(), hashed.hash());
        }
      } else {
        sum.add(target.kind.name())
            .add(target.type.getName())
            .add(target.name)
            .add(target.descriptor);
      }
    }
  }

  private void write(ElementHash hashed, @Nullable CodeElement target) {
    sum.add(hashed.hash()).add(hashed.edges().size());
    for (CodeElement edge : hashed.edges()) {
      sum.add(numbers.numberOf(edge));
      if (edge.kind != Kind.MEMBERS || target == null || showsMembers(target)) {
        enqueue(edge);
      } else if (reflection != Reflection.NONE) {
        enqueue(target.kind == Kind.METHOD ? membersOf(edge.type) : edge);
      }
    }
    for (CodeElement field : hashed.reads()) {
      readers.putIfAbsent(field, new ArrayList<>());
      readers.get(field).add(target == null || target.kind != Kind.METHOD ? field : target);
    }
    strings.addAll(hashed.strings());
  }

  /** A value with annotations is meant for a library, which another function may hand it to. */
  private static boolean showsMembers(CodeElement target) {
    return target.kind == Kind.MEMBERS
        || target.kind == Kind.STATICS
        || ((target.kind == Kind.INSTANCE || target.kind == Kind.VALUE)
            && ClassFile.isAnnotated(target.type));
  }

  private ElementHash hashOf(ReachRoot root) {
    ElementWriter out = new ElementWriter(root.type);
    if (root.target != null) {
      out.edge(root.target);
    } else if (root.calls.isEmpty()) {
      out.type(root.type);
      out.edge(new CodeElement(Kind.INSTANCE, root.type));
    } else {
      for (Class<?> face : root.type.getInterfaces()) {
        out.type(face);
        out.reach(Kind.INSTANCE, Type.getInternalName(face));
      }
      out.descriptor(root.form);
    }
    for (ReachRoot.Call call : root.calls) {
      requireLoadedLambda(root.type, call);
      out.call(call.owner(), call.name(), call.descriptor());
      if (call.name().equals("<init>")) {
        out.reach(Kind.INSTANCE, call.owner());
      }
    }
    ElementHash hashed = out.finish("entry point");
    if (ClassOrigin.isBuiltIn(root.type) || isOwn(root.type)) {
      parts.add(hashed.label(), hashed.hash());
    }
    return hashed;
  }

  private void requireLoadedLambda(Class<?> lambda, ReachRoot.Call method) {
    Class<?> owner = ClassFile.load(lambda, method.owner());
    if (owner == null) {
      throw new NoBytecodeException(method.owner());
    }
    if (method.name().startsWith("lambda$")
        && isOwn(owner)
        && ClassFile.of(owner).method(method.name(), method.descriptor()) == null) {
      throw LoaderEntries.rewritten(owner.getName());
    }
  }

  private void findStatics() {
    for (CodeElement read : readers.keySet()) {
      Field field = ClassFile.declaredField(read.type, read.name);
      if (Modifier.isStatic(field.getModifiers())) {
        ClassFile.initialise(read.type);
        statics.add(field);
      }
    }
  }
}

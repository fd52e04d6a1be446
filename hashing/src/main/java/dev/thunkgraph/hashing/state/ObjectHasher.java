package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.access.FieldReader;
import dev.thunkgraph.hashing.bytecode.Encoded;
import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.WeakIdentityMap;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.CodeElement;
import dev.thunkgraph.hashing.classpath.CodeElement.Kind;
import dev.thunkgraph.hashing.effects.Effect;
import dev.thunkgraph.hashing.effects.FieldUse;
import dev.thunkgraph.hashing.effects.JdkObjects;
import dev.thunkgraph.hashing.effects.KnownLibraries;
import dev.thunkgraph.hashing.encoding.ValueEncoder;
import dev.thunkgraph.hashing.reach.FieldRoles.Role;
import dev.thunkgraph.hashing.reach.ReachRoot;
import dev.thunkgraph.hashing.state.ContainerHasher.Mode;
import dev.thunkgraph.hashing.state.FunctionFacts.Topic;
import dev.thunkgraph.hashing.state.ObjectHash.Draft;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Date;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/**
 * Hashes the present content of an object that a function captures or reads from a static field. It
 * adds each mutable place that it reads to a {@link StateWatch}.
 */
public final class ObjectHasher {
  private static final int MAX_DEPTH = 300;
  private static final String THREAD_LOCAL =
      "is set by other code for its own thread alone, which the operator may not run on";
  private static final String HOLD_A_VALUE =
      "hold a value in its place; if the result does not depend on it, keep it in a field that is"
          + " marked @NotInput";
  private static final WeakIdentityMap<Hash> UNIQUE_HASHES = new WeakIdentityMap<>();

  final Observations found;
  final ObjectHashCache cache;

  /** Null if the object is captured. */
  private final @Nullable Field origin;

  private final FunctionFacts facts;
  private final String place;
  private final Deque<Field> path = new ArrayDeque<>(4);
  private final IdentityHashMap<Object, Seen> seen = new IdentityHashMap<>(4);
  private final ContainerHasher containers = new ContainerHasher(this);
  private int depth;

  /** An object's hash, and the {@link ObjectHashCache#time} at which the hasher came to it. */
  private record Seen(ObjectHash hashed, long time) {}

  private ObjectHasher(Observations found, @Nullable Field origin, String place) {
    this.found = found;
    this.origin = origin;
    this.place = place;
    this.facts = new FunctionFacts(found, origin);
    this.cache = new ObjectHashCache(this, facts);
  }

  public static ObjectHash ofCaptured(
      Object body, SerializedLambda lambda, int index, Observations found) {
    Object object = lambda.getCapturedArg(index);
    if (object == null || JdkObjects.isPlainValue(object)) {
      return plain(object);
    }
    Draft draft = new Draft("captured");
    new ObjectHasher(found, null, "captured " + index).writeCaptured(body, lambda, index, draft);
    return draft.finish();
  }

  /** An instance of an ordinary class whose fields are what it captures. */
  public static ObjectHash ofBody(Object body, Observations found) {
    ObjectHasher hasher = new ObjectHasher(found, null, "its body");
    if (found.reach != null || body instanceof Enum || body instanceof Composite) {
      return hasher.take(body);
    }
    Draft draft = new Draft("body");
    for (Class<?> at = body.getClass(); at != null; at = at.getSuperclass()) {
      hasher.writeFields(body, at, Mode.ANY, draft);
    }
    return draft.finish();
  }

  public static ObjectHash ofStatic(Field field, String name, Observations found) {
    ObjectHasher hasher = new ObjectHasher(found, field, name);
    ObjectHash hashed = hasher.cache.find(field, Mode.ANY);
    if (hashed == null) {
      ObjectHashCache.Start start = hasher.cache.start();
      Draft draft = new Draft("static");
      if (hasher.counts(field)) {
        hasher.writeField(field, null, Mode.ANY, draft);
      }
      hashed = draft.finish();
      hasher.cache.finish(start, field, Mode.ANY, hashed);
    }
    if (found.doubt() == null
        && !found.isVouchedFor
        && hasher.counts(field)
        && hasher.facts.is(Topic.CAN_CHANGE_BACK, field)) {
      found.markReadsWorld(
          name + " is changed by an operator or a task, which may change it back unseen");
    }
    return hashed;
  }

  /** A hash that no other object has, in this process or any other. */
  public static Hash uniqueHashOf(Object object) {
    Hash known = UNIQUE_HASHES.get(object);
    return known != null
        ? known
        : UNIQUE_HASHES.putIfAbsent(object, HashBuilder.of(UUID.randomUUID().toString()));
  }

  private static ObjectHash plain(@Nullable Object object) {
    return object == null
        ? new Draft("null").finish()
        : new ObjectHash(hashOfValue(object), List.of(), true);
  }

  /** As {@link #take}, but the most common values need no hash of their own. */
  void add(@Nullable Object object, Draft draft) {
    add(object, Mode.ANY, draft);
  }

  private void add(@Nullable Object object, Mode mode, Draft draft) {
    if (object == null) {
      draft.sum.add(0);
    } else if (object instanceof String text) {
      draft.sum.add(1).add(text);
    } else if (object instanceof Integer number) {
      draft.sum.add(2).add(number);
    } else if (object instanceof Boolean flag) {
      draft.sum.add(flag ? 3 : 4);
    } else {
      draft.sum.add(5);
      draft.add(take(object, mode, true));
    }
  }

  /** Hashes an object that code outside the program may get hold of. */
  ObjectHash take(@Nullable Object object) {
    return take(object, Mode.ANY, true);
  }

  private ObjectHash take(@Nullable Object object, Mode mode, boolean hasEscaped) {
    if (object == null || JdkObjects.isPlainValue(object)) {
      return plain(object);
    }
    Seen earlier = seen.get(object);
    if (earlier != null) {
      cache.onMetAgain(earlier.time);
    }
    ObjectHash hashed = earlier != null ? earlier.hashed : takeFirst(object, mode);
    if (!hasEscaped
        || !facts.isOwn(object.getClass())
        || object.getClass().isHidden()
        || !needsCode(object)) {
      return hashed;
    }
    Draft escaped = new Draft("escaped");
    escaped.add(hashed);
    escaped.ref(ReachRoot.of(object.getClass(), true));
    return escaped.finish();
  }

  private ObjectHash takeFirst(Object object, Mode mode) {
    long time = cache.time();
    boolean isContainer = object.getClass().isArray() || ContainerHasher.isCollection(object);
    ObjectHash hashed = isContainer ? cache.find(object, mode) : null;
    if (hashed == null && isContainer) {
      ObjectHashCache.Start start = cache.start();
      hashed = takeAnew(object, mode);
      cache.finish(start, object, mode, hashed);
    } else if (hashed == null) {
      hashed = takeAnew(object, mode);
    }
    if ((isContainer || object instanceof Enum) && hashed.settled() && cache.time() == time + 1) {
      // Taking a constant such as List.of() again is cheap, and lets its holders stand on their
      // own.
      seen.remove(object);
    } else {
      seen.put(object, new Seen(hashed.whenMetAgain(), time));
    }
    return hashed;
  }

  private ObjectHash takeAnew(Object object, Mode mode) {
    ObjectHash cycle =
        new ObjectHash(new HashBuilder().add("cycle").add(depth).finish(), List.of(), true);
    seen.put(object, new Seen(cycle, ObjectHashCache.CYCLE));
    cache.count(1);
    Draft draft = new Draft("object");
    if (facts.isCompared(object.getClass())) {
      draft.ref(new InstanceRef(object));
    }
    if (++depth > MAX_DEPTH) {
      writeOpaque(object, "lies over " + MAX_DEPTH + " objects deep", draft);
    } else {
      write(object, mode, draft);
    }
    depth--;
    return draft.finish();
  }

  private static boolean needsCode(Object object) {
    return !(object instanceof Code
        || object.getClass().isArray()
        || Proxy.isProxyClass(object.getClass()));
  }

  private void write(Object object, Mode known, Draft draft) {
    Class<?> type = object.getClass();
    String name = JvmNames.internal(type);
    Mode mode =
        known == Mode.ANY && KnownLibraries.isCache(name) && isHeldByProgram()
            ? Mode.SHARED_CACHE
            : known;
    if (object instanceof Code code) {
      draft.sum.add("code").add(code.name());
      draft.ref(new Callee(code));
    } else if (object instanceof Encoded value) {
      draft.sum.add("value").add(HashBuilder.of(value));
      for (Class<?> inside : value.classes()) {
        writeClass(inside, draft);
      }
    } else if (object instanceof Composite composite) {
      writeClass(type, draft);
      containers.writeAll(composite.members().toArray(), draft);
    } else if (Lambdas.isLambda(type)) {
      writeLambda(object, draft);
    } else if (type.isArray()) {
      containers.write(object, mode, draft);
    } else if (object instanceof Enum<?> constant) {
      writeConstant(constant, draft);
    } else if (JdkObjects.isInert(object)) {
      draft.sum.add("inert");
      if (object instanceof ClassLoader loader && !facts.isOwnLoader(loader)) {
        cache.add(Effect.OTHER_LOADER);
      }
      if (object instanceof Thread) {
        // Its subclasses are the program's, and hold what it works with.
        for (Class<?> at = type; !ClassOrigin.isBuiltIn(at); at = at.getSuperclass()) {
          writeFields(object, at, Mode.ANY, draft);
        }
      }
    } else if (JdkObjects.isLive(object)) {
      writeLive(object, draft);
    } else if (KnownLibraries.loadsFiles(name)) {
      writeOpaque(object, "reads files", "pass their text as an argument", draft);
    } else if (KnownLibraries.isCache(name) && object instanceof Map) {
      if (mode != Mode.OWN_CACHE) {
        containers.write(object, mode == Mode.SHARED_CACHE ? Mode.ANY : Mode.MEMO, draft);
      }
      writeInstance(object, mode, draft);
    } else if (Proxy.isProxyClass(type)) {
      draft.sum.add(Arrays.toString(type.getInterfaces()));
      draft.add(take(Proxy.getInvocationHandler(object)));
    } else if (ClassOrigin.isBuiltIn(type)) {
      writeBuiltIn(object, mode, draft);
    } else if (KnownLibraries.isImmutableCollection(name) && ContainerHasher.isCollection(object)) {
      writeClass(type, draft);
      containers.write(object, mode, draft);
    } else {
      writeInstance(object, mode, draft);
    }
  }

  private void writeClass(Class<?> type, Draft draft) {
    if (facts.isPinned()
        || ClassOrigin.isBuiltIn(type)
        || KnownLibraries.isNotFollowed(JvmNames.internal(type))) {
      draft.sum.add(JvmNames.stable(type.getName()));
    } else {
      draft.ref(ReachRoot.of(type, false));
    }
  }

  @SuppressWarnings({"EnumOrdinal", "GetClassOnEnum"})
  private void writeConstant(Enum<?> constant, Draft draft) {
    Class<?> type = constant.getClass();
    draft.sum.add(constant.name());
    if (facts.isOwn(type)) {
      draft.sum.add(constant.ordinal());
    }
    if (facts.isPinned()
        || ClassOrigin.isBuiltIn(type)
        || KnownLibraries.contains(JvmNames.internal(type))) {
      writeClass(facts.isPinned() ? constant.getDeclaringClass() : type, draft);
    } else if (facts.isOwn(type) && !facts.isInStatic()) {
      // Its fields are as static as it is.
      writeClass(type, draft);
    } else {
      writeInstance(constant, Mode.ANY, draft);
    }
  }

  private void writeLambda(Object object, Draft draft) {
    Class<?> type = object.getClass();
    SerializedLambda lambda = Lambdas.describe(object).orElse(null);
    ReachRoot root = lambda != null ? ReachRoot.of(type, lambda) : Lambdas.rootOf(type);
    if (root.calls.isEmpty()) {
      writeOpaque(object, "is a lambda whose method cannot be found", draft);
    } else if (!facts.isPinned()) {
      draft.ref(root);
    } else {
      // A version stands for the code, and not for the choice of it.
      for (ReachRoot.Call call : root.calls) {
        draft.sum.add(call.owner()).add(call.name()).add(call.descriptor());
      }
    }
    if (lambda == null) {
      writeFields(object, type, Mode.ANY, draft);
    }
    for (int i = 0; lambda != null && i < lambda.getCapturedArgCount(); i++) {
      writeCaptured(object, lambda, i, draft);
    }
  }

  private void writeCaptured(Object body, SerializedLambda lambda, int index, Draft draft) {
    Object object = lambda.getCapturedArg(index);
    Set<FieldUse> uses =
        object != null && ClassOrigin.isBuiltIn(object.getClass()) && JdkObjects.isMutable(object)
            ? Lambdas.usesOfCapture(body, lambda, index)
            : Set.of();
    if (uses.contains(FieldUse.WRITE) && !uses.contains(FieldUse.READ)) {
      draft.sum.add("log");
    } else if (object != null && uses.contains(FieldUse.WRITE) && JdkObjects.isCounter(object)) {
      writeCounter(object, draft);
    } else {
      draft.add(take(object, Mode.ANY, !facts.isOwn(Lambdas.typeOfCapture(body, index))));
    }
  }

  /** An object of the JDK or of Thunkgraph. */
  private void writeBuiltIn(Object object, Mode mode, Draft draft) {
    Class<?> type = object.getClass();
    List<?> definition = JdkObjects.definition(object);
    if (object instanceof Class<?> named) {
      writeNamedClass(named, draft);
    } else if (object instanceof Executable code) {
      Class<?> owner = code.getDeclaringClass();
      draft.sum.add(code.toString());
      if (!facts.isPinned()) {
        draft.ref(
            ReachRoot.of(
                code instanceof Method method
                    ? new CodeElement(
                        Kind.METHOD, owner, method.getName(), Type.getMethodDescriptor(method))
                    : new CodeElement(
                        Kind.METHOD,
                        owner,
                        "<init>",
                        Type.getConstructorDescriptor((Constructor<?>) code))));
      }
    } else if (object instanceof Field field) {
      draft.sum.add(field.toString());
      writeNamedClass(field.getDeclaringClass(), draft);
    } else if (JdkObjects.isFieldAccessor(object)) {
      cache.add(Effect.REFLECTION);
      draft.settled = false;
    } else if (definition != null) {
      draft.sum.add(type.getName());
      containers.writeAll(definition.toArray(), draft);
    } else if (ContainerHasher.isCollection(object) || JdkObjects.held(object) != null) {
      containers.write(object, mode, draft);
    } else if (JdkObjects.isOpaque(object)) {
      writeOpaque(object, "cannot be hashed", draft);
    } else {
      writeInstance(object, mode, draft);
    }
    if (object instanceof URL) {
      cache.add(Effect.OTHER_URL);
    }
    if (object instanceof Date) {
      cache.add(Effect.TIME_ZONE);
    }
  }

  private void writeNamedClass(Class<?> named, Draft draft) {
    draft.sum.add(JvmNames.stable(named.getName()));
    if (!facts.isPinned()
        && !named.isArray()
        && !named.isHidden()
        && !ClassOrigin.isBuiltIn(named)
        && !Proxy.isProxyClass(named)) {
      draft.ref(ReachRoot.of(new CodeElement(Kind.TYPE, named)));
      if (named.isEnum() && facts.isOwn(named)) {
        writeClass(named, draft);
      }
    }
  }

  private void writeInstance(Object object, Mode mode, Draft draft) {
    writeClass(object.getClass(), draft);
    for (Class<?> at = object.getClass(); at != null; at = at.getSuperclass()) {
      if (!ClassOrigin.isBuiltIn(at)) {
        writeFields(object, at, mode, draft);
      } else if (JdkObjects.isStateless(at)) {
        return;
      } else if (ContainerHasher.isCollection(object)) {
        containers.write(object, mode, draft);
        return;
      } else {
        writeFields(object, at, mode, draft);
      }
    }
  }

  private void writeFields(Object object, Class<?> type, Mode mode, Draft draft) {
    boolean isInCache = mode != Mode.FROZEN && KnownLibraries.isCache(JvmNames.internal(type));
    for (Field field : InstanceFields.of(type)) {
      if (counts(field)) {
        path.add(field);
        draft.sum.add(field.getName());
        writeField(field, object, isInCache ? mode : Mode.ANY, draft);
        path.removeLast();
      }
    }
  }

  private boolean counts(Field field) {
    Class<?> type = field.getDeclaringClass();
    if (InstanceFields.isLeftOut(field)) {
      return false;
    }
    boolean isStatic = Modifier.isStatic(field.getModifiers());
    return !facts.isOwn(type)
        || type.isHidden()
        || (!isStatic && (type.isRecord() || facts.isShownByValue()))
        || facts.is(Topic.IS_READ, field)
        || (!isStatic && mayBeName(field) && facts.isCompared(type));
  }

  /** Without their names, the keys of a hash table could not be put in the same order each time. */
  private static boolean mayBeName(Field field) {
    return field.getType() == String.class
        || (field.getType().isPrimitive() && Modifier.isFinal(field.getModifiers()));
  }

  private void writeField(Field field, @Nullable Object holder, Mode mode, Draft draft) {
    FieldReader reader = FieldReader.of(field, holder);
    if (reader == null) {
      writeOpaque(
          holder != null ? holder : field.getDeclaringClass(),
          "has fields that its module does not open",
          draft);
      return;
    }
    Object object = reader.read();
    if (canBeAssigned(field, object)) {
      draft.settled = false;
      found.watch.addField(where(), reader, object);
    }
    if (object != null && LoggerLevels.isLogger(field.getType()) && readsLevelOf(field)) {
      LoggerLevels levels = new LoggerLevels(where(), object);
      draft.settled = false;
      draft.sum.add(levels.toString());
      found.watch.add(levels);
    }
    boolean isInProgram =
        facts.isOwn(field.getDeclaringClass()) && !field.getDeclaringClass().isHidden();
    if (object instanceof ThreadLocal
        && (isInProgram ? facts.is(Topic.IS_WRITTEN_OUTSIDE, field) : field.equals(origin))) {
      markReadsWorld(object, THREAD_LOCAL, draft);
    }
    if (object != null && !isInProgram && facts.isOwn(field.getType())) {
      draft.add(take(object, Mode.ANY, false));
    } else if (object == null || !isInProgram) {
      add(object, mode, draft);
    } else {
      writeHeld(field, object, draft);
    }
  }

  /** A library's logger is hashed as a static field only if its level is read. */
  private boolean readsLevelOf(Field logger) {
    return facts.isOwn(logger.getDeclaringClass())
        ? facts.is(Topic.IS_LEVEL_READ, logger)
        : logger.equals(origin);
  }

  private boolean canBeAssigned(Field field, @Nullable Object object) {
    boolean isFinal = Modifier.isFinal(field.getModifiers()) || field.isSynthetic();
    if (!Modifier.isStatic(field.getModifiers())) {
      return !isFinal;
    }
    // Its class may be initialising on this very thread, and not have come to it yet.
    return ((!isFinal || JdkObjects.isDefault(object))
            && ClassFile.isInitialising(field.getDeclaringClass()))
        || !(isFinal || facts.is(Topic.IS_CONSTANT, field));
  }

  /**
   * Hashes what a field of the program holds, unless that is only a log or cache of earlier calls.
   */
  private void writeHeld(Field field, Object object, Draft draft) {
    if (KnownLibraries.isCache(JvmNames.internal(object.getClass())) && !(object instanceof Map)) {
      draft.add(take(object, modeOfCache(field, object), true));
      return;
    }
    Role role = JdkObjects.isMutable(object) ? facts.roleOf(field) : Role.INPUT;
    if (role == Role.LOG
        && (object.getClass().isArray() || ClassOrigin.isBuiltIn(object.getClass()))) {
      draft.sum.add("log");
    } else if (role == Role.CACHE
        && !ClassFile.isInitialising(field.getDeclaringClass())
        && (facts.is(Topic.DEPENDS_ON_KEYS_ALONE, field) || entriesFollowFromState(object))) {
      writeClass(object.getClass().isArray() ? Object.class : object.getClass(), draft);
      draft.add(take(InitialContent.of(object)));
    } else if (role == Role.SHARED_CACHE || role == Role.CACHE) {
      draft.add(take(object, Mode.MEMO, true));
    } else if (role != Role.INPUT && JdkObjects.isCounter(object)) {
      writeCounter(object, draft);
    } else if (field.equals(origin)
        && JdkObjects.isMutable(object)
        && ContainerHasher.canBeFrozen(object)
        && facts.is(Topic.IS_FROZEN, field)
        && !ClassFile.isInitialising(field.getDeclaringClass())) {
      draft.add(take(object, Mode.FROZEN, true));
    } else {
      draft.add(take(object, Mode.ANY, !facts.isOwn(field.getType())));
    }
  }

  private Mode modeOfCache(Field field, Object table) {
    if (facts.is(Topic.CAN_GAIN_OTHER_ENTRIES, field)) {
      return Mode.SHARED_CACHE;
    }
    return !facts.is(Topic.IS_WRITTEN_OUTSIDE, field) && entriesFollowFromState(table)
        ? Mode.OWN_CACHE
        : Mode.MEMO;
  }

  /** If so, the table is watched for when that ends. */
  private boolean entriesFollowFromState(Object table) {
    MemoInputs inputs = MemoInputs.of(table);
    if (inputs.haveChanged()) {
      return false;
    }
    found.watch.addMemo(where(), inputs);
    return true;
  }

  /** Whether the current object is one that the program may hand to another thread. */
  private boolean isHeldByProgram() {
    Field holder = path.isEmpty() ? origin : path.getLast();
    return !facts.isPinned() && (holder == null || facts.isOwn(holder.getDeclaringClass()));
  }

  private void writeCounter(Object counter, Draft draft) {
    draft.sum.add("counter");
    markReadsWorld(counter, "is a counter that it changes and reads", draft);
  }

  /** A connection, stream, clock or random source, whose content is the world's. */
  private void writeLive(Object object, Draft draft) {
    List<?> address = JdkObjects.addressOf(object);
    if (facts.isVouchedFor() && !facts.isInStatic() && address == null) {
      writeOpaque(object, "cannot be hashed", draft);
      return;
    }
    draft.sum.add(JvmNames.stable(object.getClass().getName()));
    containers.writeAll(address == null ? new Object[0] : address.toArray(), draft);
    if (address != null && !(object instanceof InstantSource)) {
      draft.settled = false;
      found.watch.addAddress(where(), object, address);
    }
    markReadsWorld(object, "reads the world", draft);
  }

  private void markReadsWorld(Object object, String reason, Draft draft) {
    draft.settled &= facts.isVouchedFor() && !facts.isInStatic();
    if (!facts.isVouchedFor()) {
      draft.sum.add(uniqueHashOf(object));
      cache.onUnhashable();
      found.markReadsWorld(describe(object) + reason);
    }
  }

  void writeOpaque(Object object, String reason, Draft draft) {
    writeOpaque(object, reason, HOLD_A_VALUE, draft);
  }

  private void writeOpaque(Object object, String reason, String remedy, Draft draft) {
    draft.settled = false;
    draft.sum.add(uniqueHashOf(object));
    cache.onUnhashable();
    found.doubt(describe(object) + reason + ". To have it cached, " + remedy);
  }

  private String describe(Object object) {
    return where() + ", a " + JvmNames.stable(object.getClass().getTypeName()) + ", ";
  }

  /** The path of fields to the current object, for messages. */
  String where() {
    StringBuilder where = new StringBuilder(place);
    int left = 6;
    for (Iterator<Field> fields = path.iterator(); fields.hasNext() && left-- > 0; ) {
      where.append(" > ").append(fields.next().getName());
    }
    return where.toString();
  }

  /** The hash of the canonical encoding of an object. */
  static Hash hashOfValue(Object object) {
    return HashBuilder.of(ValueEncoder.encode(object).bytes());
  }
}

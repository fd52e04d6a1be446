package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.FieldRoles.Role;
import dev.thunkgraph.hashing.code.Image.Draft;
import dev.thunkgraph.hashing.code.Target.Kind;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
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
 * Hashes an object that a function captures or finds in a static field, by its content as it is
 * now, and has the identity watch whatever in it can change.
 */
final class Snapshot {
  private static final int MAX_DEPTH = 300;
  private static final String THREAD_LOCAL =
      "is set by other code for its own thread alone, which the operator may not run on";
  private static final WeakIdentityMap<Hash> SERIALS = new WeakIdentityMap<>();

  final Identity identity;

  /** Null if the function is pinned. */
  private final @Nullable Reach reach;

  /** Null if the object is captured. */
  private final @Nullable Field origin;

  private final String place;
  private final boolean takesUnreadFields;
  private final Deque<Field> path = new ArrayDeque<>(4);
  private final IdentityHashMap<Object, Image> seen = new IdentityHashMap<>(4);
  private final Containers containers = new Containers(this);
  private int depth;
  private boolean hasAskedReach;

  /** Whether the current object is in a library's cache that only the function fills. */
  private boolean leavesOutEntries;

  private Snapshot(Identity identity, @Nullable Field origin, String place) {
    this.identity = identity;
    this.reach = identity.reach;
    this.origin = origin;
    this.place = place;
    this.takesUnreadFields = reach != null && origin != null && reach.isShownByValue(origin);
  }

  static Image ofCaptured(Object body, SerializedLambda lambda, int index, Identity identity) {
    Object object = lambda.getCapturedArg(index);
    if (object == null || JdkObjects.isPlainValue(object)) {
      return plain(object);
    }
    Draft draft = new Draft("captured");
    new Snapshot(identity, null, "captured " + index).writeCaptured(body, lambda, index, draft);
    return draft.finish();
  }

  /** An instance of an ordinary class whose fields are what it captures. */
  static Image ofBody(Object body, Identity identity) {
    Snapshot snapshot = new Snapshot(identity, null, "its body");
    if (identity.reach != null || body instanceof Enum || body instanceof Composite) {
      return snapshot.take(body);
    }
    Draft draft = new Draft("body");
    for (Class<?> at = body.getClass(); at != null; at = at.getSuperclass()) {
      snapshot.writeFields(body, at, draft);
    }
    return draft.finish();
  }

  /** With {@code isSameForAnyReach}, it holds no object of the program. */
  record Taken(Image image, boolean isSameForAnyReach) {}

  static Taken ofStatic(Field field, Identity identity) {
    Draft draft = new Draft("static");
    String place = Names.member(field.getDeclaringClass(), field.getName());
    Snapshot snapshot = new Snapshot(identity, field, place);
    boolean counts = snapshot.counts(field);
    if (counts) {
      snapshot.writeField(field, null, draft);
    }
    return new Taken(draft.finish(), counts && !snapshot.hasAskedReach);
  }

  /** A hash that no other object has, in this process or any other. */
  static Hash serialOf(Object object) {
    Hash known = SERIALS.get(object);
    return known != null
        ? known
        : SERIALS.putIfAbsent(object, Sum.of(UUID.randomUUID().toString()));
  }

  private static Image plain(@Nullable Object object) {
    return object == null
        ? new Draft("null").finish()
        : new Image(Sum.of(Value.of(object)), List.of(), true);
  }

  /** As {@link #take}, but the most common values need no hash of their own. */
  void add(@Nullable Object object, Draft draft) {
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
      draft.add(take(object));
    }
  }

  /** Takes an object that lies where any code may get at it. */
  Image take(@Nullable Object object) {
    return take(object, true);
  }

  private Image take(@Nullable Object object, boolean isLoose) {
    if (object == null || JdkObjects.isPlainValue(object)) {
      return plain(object);
    }
    Image image = seen.get(object);
    if (image == null) {
      Draft draft = new Draft("object");
      seen.put(object, new Image(new Sum().add("cycle").add(depth).finish(), List.of(), true));
      if (++depth > MAX_DEPTH) {
        writeOpaque(object, "lies over " + MAX_DEPTH + " objects deep", draft);
      } else {
        write(object, draft);
      }
      depth--;
      image = draft.finish();
      seen.put(object, image);
    }
    if (!isLoose
        || !isOwn(object.getClass())
        || object.getClass().isHidden()
        || !needsCode(object)) {
      return image;
    }
    Draft loose = new Draft("loose");
    loose.add(image);
    loose.ref(Root.of(object.getClass(), true));
    return loose.finish();
  }

  private static boolean needsCode(Object object) {
    return !(object instanceof Code
        || object.getClass().isArray()
        || Proxy.isProxyClass(object.getClass()));
  }

  private boolean isOwn(Class<?> type) {
    return reach != null && type.getClassLoader() != null && !type.isArray() && reach.isOwn(type);
  }

  private void write(Object object, Draft draft) {
    Class<?> type = object.getClass();
    String name = Names.internal(type);
    if (object instanceof Code code) {
      draft.sum.add("code").add(code.name());
      draft.ref(new Callee(code));
    } else if (object instanceof Value value) {
      draft.sum.add("value").add(Sum.of(value));
      for (Class<?> inside : value.classes()) {
        writeClass(inside, draft);
      }
    } else if (object instanceof Composite composite) {
      writeClass(type, draft);
      containers.writeAll(composite.members().toArray(), draft);
    } else if (Lambdas.isLambda(type)) {
      writeLambda(object, draft);
    } else if (type.isArray()) {
      containers.write(object, draft);
    } else if (object instanceof Enum<?> constant) {
      writeConstant(constant, draft);
    } else if (JdkObjects.isInert(object)) {
      draft.sum.add("inert");
    } else if (JdkObjects.isLive(object)) {
      writeLive(object, draft);
    } else if (KnownLibraries.loadsFiles(name)) {
      draft.settled = false;
      draft.sum.add(serialOf(object));
      identity.doubt(
          describe(object) + "reads files. To have it cached, pass their text as an argument");
    } else if (KnownLibraries.isCache(name) && object instanceof Map) {
      if (!leavesOutEntries) {
        containers.memo = object;
        containers.write(object, draft);
      }
      writeInstance(object, draft);
    } else if (Proxy.isProxyClass(type)) {
      draft.sum.add(Arrays.toString(type.getInterfaces()));
      draft.add(take(Proxy.getInvocationHandler(object)));
    } else if (Origin.isFixed(type)) {
      writeBuiltIn(object, draft);
    } else if (KnownLibraries.isImmutableCollection(name) && Containers.isCollection(object)) {
      writeClass(type, draft);
      containers.write(object, draft);
    } else {
      writeInstance(object, draft);
    }
  }

  private void writeClass(Class<?> type, Draft draft) {
    if (reach == null
        || Origin.isFixed(type)
        || KnownLibraries.isNotFollowed(Names.internal(type))) {
      draft.sum.add(Names.stable(type.getName()));
    } else {
      draft.ref(Root.of(type, false));
    }
  }

  @SuppressWarnings({"EnumOrdinal", "GetClassOnEnum"})
  private void writeConstant(Enum<?> constant, Draft draft) {
    Class<?> type = constant.getClass();
    draft.sum.add(constant.name());
    if (isOwn(type)) {
      draft.sum.add(constant.ordinal());
    }
    if (reach == null || Origin.isFixed(type) || KnownLibraries.contains(Names.internal(type))) {
      writeClass(reach == null ? constant.getDeclaringClass() : type, draft);
    } else if (isOwn(type) && origin == null) {
      // Its fields are as static as it is.
      writeClass(type, draft);
    } else {
      writeInstance(constant, draft);
    }
  }

  private void writeLambda(Object object, Draft draft) {
    Class<?> type = object.getClass();
    SerializedLambda lambda = Lambdas.describe(object).orElse(null);
    Root root = lambda != null ? Root.of(type, lambda) : Lambdas.rootOf(type);
    if (root.calls.isEmpty()) {
      writeOpaque(object, "is a lambda whose method cannot be found", draft);
    } else if (reach != null) {
      draft.ref(root);
    } else {
      // A version stands for the code, and not for the choice of it.
      for (Root.Call call : root.calls) {
        draft.sum.add(call.owner()).add(call.name()).add(call.descriptor());
      }
    }
    if (lambda == null) {
      writeFields(object, type, draft);
    }
    for (int i = 0; lambda != null && i < lambda.getCapturedArgCount(); i++) {
      writeCaptured(object, lambda, i, draft);
    }
  }

  private void writeCaptured(Object body, SerializedLambda lambda, int index, Draft draft) {
    Object object = lambda.getCapturedArg(index);
    Set<Use> uses =
        object != null && Origin.isFixed(object.getClass()) && JdkObjects.isMutable(object)
            ? Lambdas.usesOfCapture(body, lambda, index)
            : Set.of();
    if (uses.contains(Use.WRITE) && !uses.contains(Use.READ)) {
      draft.sum.add("log");
    } else if (object != null && uses.contains(Use.WRITE) && JdkObjects.isCounter(object)) {
      writeCounter(object, draft);
    } else {
      draft.add(take(object, !isOwn(Lambdas.typeOfCapture(body, index))));
    }
  }

  /** An object of the JDK or of Thunkgraph. */
  private void writeBuiltIn(Object object, Draft draft) {
    Class<?> type = object.getClass();
    List<?> definition = JdkObjects.definition(object);
    if (object instanceof Class<?> named) {
      writeNamedClass(named, draft);
    } else if (object instanceof Executable code) {
      Class<?> owner = code.getDeclaringClass();
      draft.sum.add(code.toString());
      if (reach != null) {
        draft.ref(
            Root.of(
                code instanceof Method method
                    ? new Target(
                        Kind.METHOD, owner, method.getName(), Type.getMethodDescriptor(method))
                    : new Target(
                        Kind.METHOD,
                        owner,
                        "<init>",
                        Type.getConstructorDescriptor((Constructor<?>) code))));
      }
    } else if (object instanceof Field field) {
      draft.sum.add(field.toString());
      writeNamedClass(field.getDeclaringClass(), draft);
    } else if (JdkObjects.isFieldAccessor(object)) {
      identity.findings.add(Effect.REFLECTION, "");
      draft.settled = false;
    } else if (definition != null) {
      draft.sum.add(type.getName());
      containers.writeAll(definition.toArray(), draft);
    } else if (Containers.isCollection(object) || JdkObjects.held(object) != null) {
      containers.write(object, draft);
    } else if (JdkObjects.isOpaque(object)) {
      writeOpaque(object, "cannot be hashed", draft);
    } else {
      writeInstance(object, draft);
    }
    if (object instanceof Date) {
      identity.findings.add(Effect.TIME_ZONE, "");
    }
  }

  private void writeNamedClass(Class<?> named, Draft draft) {
    draft.sum.add(Names.stable(named.getName()));
    if (reach != null
        && !named.isArray()
        && !named.isHidden()
        && !Origin.isFixed(named)
        && !Proxy.isProxyClass(named)) {
      draft.ref(Root.of(new Target(Kind.TYPE, named)));
      if (named.isEnum() && isOwn(named)) {
        writeClass(named, draft);
      }
    }
  }

  private void writeInstance(Object object, Draft draft) {
    writeClass(object.getClass(), draft);
    for (Class<?> at = object.getClass(); at != null; at = at.getSuperclass()) {
      if (!Origin.isFixed(at)) {
        writeFields(object, at, draft);
      } else if (JdkObjects.isStateless(at)) {
        return;
      } else if (Containers.isCollection(object)) {
        containers.write(object, draft);
        return;
      } else {
        writeFields(object, at, draft);
      }
    }
  }

  private void writeFields(Object object, Class<?> type, Draft draft) {
    for (Field field : InstanceFields.of(type)) {
      if (counts(field)) {
        path.add(field);
        draft.sum.add(field.getName());
        writeField(field, object, draft);
        path.removeLast();
      }
    }
  }

  private boolean counts(Field field) {
    Class<?> type = field.getDeclaringClass();
    hasAskedReach |= !field.equals(origin) && isOwn(type);
    if (InstanceFields.isLeftOut(field)) {
      return false;
    }
    boolean isStatic = Modifier.isStatic(field.getModifiers());
    return reach == null
        || !isOwn(type)
        || type.isHidden()
        || (!isStatic && (type.isRecord() || takesUnreadFields))
        || reach.roles.isRead(field);
  }

  private void writeField(Field field, @Nullable Object holder, Draft draft) {
    if (!PrivateAccess.open(field)) {
      writeOpaque(
          holder != null ? holder : field.getDeclaringClass(),
          "has fields that its module does not open",
          draft);
      return;
    }
    Object object = PrivateAccess.read(field, holder);
    if (canBeAssigned(field, object)) {
      draft.settled = false;
      identity.watch.addField(where(), field, holder, object);
    }
    if (object instanceof ThreadLocal
        && field.equals(origin)
        && !isOwn(field.getDeclaringClass())) {
      doubtWorld(object, THREAD_LOCAL, draft);
    }
    boolean isInProgram = isOwn(field.getDeclaringClass()) && !field.getDeclaringClass().isHidden();
    if (object != null && !isInProgram && isOwn(field.getType())) {
      draft.add(take(object, false));
    } else if (object == null || reach == null || !isInProgram) {
      add(object, draft);
    } else {
      writeHeld(field, object, reach.roles, draft);
    }
  }

  private boolean canBeAssigned(Field field, @Nullable Object object) {
    boolean isFinal = Modifier.isFinal(field.getModifiers()) || field.isSynthetic();
    if (!Modifier.isStatic(field.getModifiers())) {
      return !isFinal;
    }
    // Its class may be initialising on this very thread, and not have come to it yet.
    return (JdkObjects.isDefault(object) && ClassFile.isInitialising(field.getDeclaringClass()))
        || !(isFinal || (reach != null && reach.roles.isConstant(field)));
  }

  /** Writes what a field of the program holds, unless that is only a trace of earlier calls. */
  private void writeHeld(Field field, Object object, FieldRoles roles, Draft draft) {
    hasAskedReach |=
        Origin.isFixed(object.getClass())
            || JdkObjects.isMutable(object)
            || KnownLibraries.isCache(Names.internal(object.getClass()));
    if (object instanceof ThreadLocal && roles.isWrittenOutside(field, true)) {
      doubtWorld(object, THREAD_LOCAL, draft);
    }
    if (KnownLibraries.isCache(Names.internal(object.getClass())) && !(object instanceof Map)) {
      leavesOutEntries = !roles.isWrittenOutside(field, true) && roles.isAllocated(field);
      draft.add(take(object));
      leavesOutEntries = false;
      return;
    }
    Role role = JdkObjects.isMutable(object) ? roles.of(field) : Role.INPUT;
    if (role == Role.LOG && (object.getClass().isArray() || Origin.isFixed(object.getClass()))) {
      draft.sum.add("log");
    } else if (role == Role.CACHE) {
      writeClass(object.getClass().isArray() ? Object.class : object.getClass(), draft);
      draft.add(take(FirstContent.of(object)));
    } else if (role == Role.SHARED_CACHE) {
      containers.memo = object;
      draft.add(take(object));
    } else if (role != Role.INPUT && JdkObjects.isCounter(object)) {
      writeCounter(object, draft);
    } else if (field.equals(origin)
        && JdkObjects.isMutable(object)
        && Containers.canBeFrozen(object)
        && roles.isFrozen(field)
        && !ClassFile.isInitialising(field.getDeclaringClass())) {
      containers.frozen = object;
      draft.add(take(object));
    } else {
      draft.add(take(object, !isOwn(field.getType())));
    }
  }

  private void writeCounter(Object counter, Draft draft) {
    draft.sum.add("counter");
    doubtWorld(counter, "is a counter that it changes and reads", draft);
  }

  /** A connection, stream, clock or random source, whose content is the world's. */
  private void writeLive(Object object, Draft draft) {
    List<?> address = JdkObjects.addressOf(object);
    if (identity.isVouchedFor && origin == null && address == null) {
      writeOpaque(object, "cannot be hashed", draft);
      return;
    }
    draft.sum.add(Names.stable(object.getClass().getName()));
    containers.writeAll(address == null ? new Object[0] : address.toArray(), draft);
    doubtWorld(object, "reads the world", draft);
  }

  private void doubtWorld(Object object, String reason, Draft draft) {
    draft.settled &= identity.isVouchedFor && origin == null;
    if (!identity.isVouchedFor) {
      draft.sum.add(serialOf(object));
      identity.doubtWorld(describe(object) + reason);
    }
  }

  void writeOpaque(Object object, String reason, Draft draft) {
    draft.settled = false;
    draft.sum.add(serialOf(object));
    identity.doubt(
        describe(object)
            + reason
            + ". To have it cached, hold a value in its place; if the result does not depend on it,"
            + " keep it in a field that is marked @NotInput");
  }

  private String describe(Object object) {
    return where() + ", a " + Names.stable(object.getClass().getTypeName()) + ", ";
  }

  /** The way to the current object, for people. */
  String where() {
    StringBuilder where = new StringBuilder(place);
    int left = 6;
    for (Iterator<Field> fields = path.iterator(); fields.hasNext() && left-- > 0; ) {
      where.append(" > ").append(fields.next().getName());
    }
    return where.toString();
  }
}

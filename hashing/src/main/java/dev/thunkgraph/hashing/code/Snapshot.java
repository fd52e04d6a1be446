package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.FieldRoles.Role;
import dev.thunkgraph.hashing.code.Image.Draft;
import dev.thunkgraph.hashing.code.Target.Kind;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/**
 * Hashes an object that a function captures or finds in a static field, as it is now. An object
 * that cannot be looked into is refused if it is captured, stands for the code that made it if it
 * is static, and is vouched for if the function is pinned.
 */
final class Snapshot {
  private static final int MAX_DEPTH = 300;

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
  private int mutableAncestors;
  private boolean needsInitialiser;

  /** The fields that lead to an object which other code may have set up. */
  private final Numbering<Field> setUp = new Numbering<>();

  private Snapshot(@Nullable Reach reach, @Nullable Field origin, String place) {
    this.reach = reach;
    this.origin = origin;
    this.place = place;
    this.takesUnreadFields = reach != null && origin != null && reach.isShownByValue(origin);
  }

  static Image ofCaptured(@Nullable Object object, String place, @Nullable Reach reach) {
    return new Snapshot(reach, null, place).take(object);
  }

  /** An instance of an ordinary class whose fields are what it captures. */
  static Image ofBody(Object body, @Nullable Reach reach) {
    Snapshot snapshot = new Snapshot(reach, null, "its body");
    if (reach != null || body instanceof Enum || body instanceof Composite) {
      return snapshot.take(body);
    }
    Draft draft = new Draft("body");
    for (Class<?> at = body.getClass(); at != null; at = at.getSuperclass()) {
      snapshot.writeFields(body, at, draft);
    }
    return draft.finish();
  }

  static Image ofStatic(Field field, Reach reach) {
    Snapshot snapshot = new Snapshot(reach, field, field.getName());
    Draft draft = new Draft("static");
    if (field.trySetAccessible()) {
      Object object = read(field, null);
      snapshot.writeHeld(field, object, draft);
      if (isUnassigned(object) && !field.isSynthetic()) {
        // Its class may be initialising on this very thread, and not have come to it yet.
        snapshot.needsInitialiser = true;
        draft.settled &= !isInitialising(field.getDeclaringClass());
      }
    } else {
      snapshot.needsInitialiser = true;
    }
    if (snapshot.needsInitialiser) {
      draft.ref(Root.of(FieldRoles.target(Kind.INITIALISER, field)));
    }
    for (Field holder : snapshot.setUp.items()) {
      for (Target method : reach.roles.setupOf(holder)) {
        draft.ref(Root.of(method));
      }
    }
    return draft.finish();
  }

  private static boolean isUnassigned(@Nullable Object object) {
    return object == null
        || Boolean.FALSE.equals(object)
        || (object instanceof Character letter && letter == 0)
        || (JdkObjects.isPlainValue(object)
            && object instanceof Number number
            && number.doubleValue() == 0);
  }

  private static boolean isInitialising(Class<?> type) {
    for (StackTraceElement frame : Thread.currentThread().getStackTrace()) {
      if (frame.getMethodName().equals("<clinit>") && frame.getClassName().equals(type.getName())) {
        return true;
      }
    }
    return false;
  }

  Image take(@Nullable Object object) {
    if (object == null) {
      return new Draft("null").finish();
    }
    if (JdkObjects.isPlainValue(object)) {
      return new Image(Sum.of(Value.of(object)), List.of(), true);
    }
    Image image = seen.get(object);
    if (image != null) {
      return image;
    }
    Draft draft = new Draft("object");
    if (depth == MAX_DEPTH) {
      throw new FingerprintException(place + " holds objects nested over " + MAX_DEPTH + " deep");
    }
    seen.put(object, new Image(new Sum().add("cycle").add(seen.size()).finish(), List.of(), true));
    int mutable = JdkObjects.isMutable(object) ? 1 : 0;
    depth++;
    mutableAncestors += mutable;
    write(object, draft);
    mutableAncestors -= mutable;
    depth--;
    image = draft.finish();
    seen.put(object, image);
    return image;
  }

  private void write(Object object, Draft draft) {
    Class<?> type = object.getClass();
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
      containers.writeAll(composite.members(), draft);
    } else if (Lambdas.isLambda(type)) {
      writeLambda(object, draft);
    } else if (type.isArray()) {
      containers.writeArray(object, draft);
    } else if (object instanceof Enum<?> constant) {
      writeConstant(constant, draft);
    } else if (object instanceof Record) {
      writeInstance(object, draft);
    } else if (object instanceof Optional<?> optional) {
      draft.sum.add("optional");
      draft.add(take(optional.orElse(null)));
    } else if (reach != null
        && reach.isOwn(type)
        && !type.isHidden()
        && !Proxy.isProxyClass(type)) {
      writeInstance(object, draft);
    } else if (object instanceof Collection || object instanceof Map) {
      if (!Origin.isFixed(type)) {
        writeClass(type, draft);
        // It may have more to it than its members, such as a default.
        needsInitialiser |= JdkObjects.isMutable(object);
      }
      containers.writeContainer(object, draft);
    } else if (reach != null) {
      writeForeign(object, draft);
    }
  }

  private void writeClass(Class<?> type, Draft draft) {
    if (reach == null || Origin.isFixed(type)) {
      draft.sum.add(Names.stable(type.getName()));
    } else {
      draft.ref(Root.of(type));
    }
  }

  @SuppressWarnings({"EnumOrdinal", "GetClassOnEnum"})
  private void writeConstant(Enum<?> constant, Draft draft) {
    draft.sum.add(constant.name());
    if (reach != null && reach.isOwn(constant.getClass())) {
      draft.sum.add(constant.ordinal());
      if (origin == null) {
        // Its fields are as static as it is.
        draft.ref(Root.of(constant.getClass()));
      } else {
        writeInstance(constant, draft);
      }
    } else {
      writeClass(constant.getDeclaringClass(), draft);
    }
  }

  private void writeLambda(Object object, Draft draft) {
    Class<?> type = object.getClass();
    SerializedLambda lambda = Lambdas.describe(object).orElse(null);
    if (lambda != null) {
      if (reach != null) {
        draft.ref(Root.of(type, lambda));
      }
      for (int i = 0; i < lambda.getCapturedArgCount(); i++) {
        draft.add(take(lambda.getCapturedArg(i)));
      }
    } else if (reach == null) {
      writeFields(object, type, draft);
    } else if (Origin.isFixed(type)) {
      writeOpaque(object, "is a lambda from the JDK or Thunkgraph that is not serializable", draft);
    } else {
      writePlainLambda(object, draft);
    }
  }

  private void writePlainLambda(Object object, Draft draft) {
    Class<?> type = object.getClass();
    if (origin != null && mutableAncestors == 0) {
      // Only the initialiser can have put it here.
      needsInitialiser = true;
    } else {
      List<Users.Site> sites = Users.sitesOf(type);
      if (sites.size() != 1) {
        writeOpaque(
            object,
            "is a lambda that cannot be told from the others of its class, since its interface does not extend Serializable",
            draft);
        for (Users.Site site : sites) {
          draft.ref(Root.of(site.method()));
        }
      }
      draft.ref(Root.of(type));
    }
    writeFields(object, type, draft);
  }

  private void writeForeign(Object object, Draft draft) {
    Class<?> type = object.getClass();
    boolean fixed = Origin.isFixed(type);
    String text = fixed ? JdkObjects.text(object) : null;
    List<?> held = fixed ? JdkObjects.held(object) : null;
    if (object instanceof Class<?> named) {
      draft.sum.add(Names.stable(named.getName()));
      if (!named.isArray() && !named.isHidden() && !Origin.isFixed(named)) {
        draft.ref(Root.of(named));
      }
    } else if (object instanceof Method method) {
      String descriptor = Type.getMethodDescriptor(method);
      draft.sum.add("method");
      draft.ref(
          Root.of(
              new Target(Kind.METHOD, method.getDeclaringClass(), method.getName(), descriptor)));
    } else if (text != null) {
      draft.sum.add(type.getName()).add(text);
    } else if (held != null && (origin != null || !JdkObjects.isAtomic(object))) {
      draft.settled = false;
      draft.sum.add(type.getName());
      containers.writeAll(held, draft);
    } else if (fixed && type != Object.class && JdkObjects.isStateless(type)) {
      draft.sum.add(type.getName());
    } else if (!fixed && origin == null && !type.isHidden() && !Proxy.isProxyClass(type)) {
      writeInstance(object, draft);
    } else {
      writeOpaque(object, "is no value", draft);
    }
  }

  private void writeInstance(Object object, Draft draft) {
    Class<?> at = object.getClass();
    writeClass(at, draft);
    if (object instanceof Record) {
      writeFields(object, at, draft);
      return;
    }
    for (; !Origin.isFixed(at); at = at.getSuperclass()) {
      if (origin != null && reach != null && !reach.isOwn(at)) {
        break;
      }
      writeFields(object, at, draft);
    }
    if (JdkObjects.isStateless(at)) {
      return;
    }
    if (object instanceof Collection || object instanceof Map) {
      containers.writeContainer(object, draft);
    } else {
      writeOpaque(object, "extends " + at.getName() + ", which is no value", draft);
    }
  }

  private void writeFields(Object object, Class<?> type, Draft draft) {
    boolean onlyIfRead = reach != null && reach.isOwn(type) && !type.isRecord() && !type.isHidden();
    for (Field field : InstanceFields.of(type)) {
      if (reach != null && onlyIfRead && !takesUnreadFields && !reach.roles.isRead(field)) {
        continue;
      }
      if (!field.trySetAccessible()) {
        writeOpaque(object, "has fields that its module does not open", draft);
        return;
      }
      int mutable = Modifier.isFinal(field.getModifiers()) ? 0 : 1;
      draft.settled &= mutable == 0;
      draft.sum.add(field.getName());
      path.add(field);
      mutableAncestors += mutable;
      if (onlyIfRead) {
        writeHeld(field, read(field, object), draft);
      } else {
        draft.add(take(read(field, object)));
      }
      mutableAncestors -= mutable;
      path.removeLast();
    }
  }

  /** Writes what a field holds, unless that is only a trace of earlier calls. */
  private void writeHeld(Field field, @Nullable Object object, Draft draft) {
    if (reach == null || object == null || !JdkObjects.isMutable(object)) {
      draft.add(take(object));
      return;
    }
    Class<?> type = object.getClass();
    boolean known =
        type.isArray() || Origin.isFixed(type) || (origin != null && !reach.isOwn(type));
    Role role = known && !field.isSynthetic() ? reach.roles.of(field) : Role.INPUT;
    boolean isCounter = role != Role.INPUT && JdkObjects.isCounter(object);
    if (role == Role.LOG || (origin != null && (role == Role.CACHE || isCounter))) {
      needsInitialiser = true;
      draft.sum.add("scratch");
      if (role == Role.CACHE && mutableAncestors > 0) {
        noteSetUp();
      }
      return;
    }
    boolean frozen =
        field.equals(origin)
            && reach.roles.isFrozen(field)
            && containers.holdsOnlyConstants(object)
            && !isInitialising(field.getDeclaringClass());
    mutableAncestors -= frozen ? 1 : 0;
    Image image = take(object);
    mutableAncestors += frozen ? 1 : 0;
    draft.add(frozen ? new Image(image.hash(), image.refs(), true) : image);
  }

  private void writeOpaque(Object object, String reason, Draft draft) {
    Class<?> type = object.getClass();
    if (reach != null && origin == null) {
      StringBuilder where = new StringBuilder(place);
      for (Field field : path) {
        where.append(" > ").append(field.getName());
      }
      throw new FingerprintException(
          where
              + ", a "
              + Names.stable(type.getTypeName())
              + ", "
              + reason
              + "; capture a value in its place, or keep it in a static final field");
    }
    draft.sum.add("opaque");
    needsInitialiser = true;
    if (origin != null && !JdkObjects.isInert(object)) {
      noteSetUp();
      if (!type.isHidden() && !Proxy.isProxyClass(type)) {
        writeClass(type, draft);
      }
    }
  }

  /** Says that code outside the initialiser may have made or changed the current object. */
  private void noteSetUp() {
    setUp.add(Objects.requireNonNull(origin));
    path.forEach(setUp::add);
  }

  private static @Nullable Object read(Field field, @Nullable Object holder) {
    try {
      return field.get(holder);
    } catch (IllegalAccessException e) {
      throw new LinkageError("the field was made accessible", e);
    }
  }
}

package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.code.Target.Kind;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Decides, from who touches a field and how, whether what it holds is an input of a function. */
final class FieldRoles {
  enum Role {
    /** The function only adds to it: a log. */
    LOG,
    /** The function changes it and reads it, and other code may fill it too. */
    SHARED,
    /** Nothing but its initialiser and the function fills it, where the function also looks. */
    CACHE,
    INPUT
  }

  private final Reach reach;
  private final Map<Field, Role> roles = new ConcurrentHashMap<>();

  private final Map<Field, Boolean> readByValues = new ConcurrentHashMap<>();
  private final Map<Field, List<Target>> setups = new ConcurrentHashMap<>();

  FieldRoles(Reach reach) {
    this.reach = reach;
  }

  static Target target(Kind kind, Field field) {
    return new Target(kind, field.getDeclaringClass(), field.getName(), "");
  }

  boolean isRead(Field field) {
    Target target = target(Kind.FIELD, field);
    if (reach.seesAllFields() || !reach.readersOf(target).isEmpty()) {
      return true;
    }
    Boolean isRead = readByValues.get(field);
    if (isRead == null) {
      isRead = isReadByValue(target);
      readByValues.put(field, isRead);
    }
    return isRead;
  }

  /** The function may pass the object to a method of its argument, whose identity lacks it. */
  private static boolean isReadByValue(Target field) {
    Numbering<Target> methods = new Numbering<>();
    for (Target user : Users.of(field)) {
      if (FieldUses.of(user, field).contains(Use.READ)) {
        methods.add(user);
      }
    }
    for (int i = 0; i < methods.items().size(); i++) {
      Target method = methods.items().get(i);
      if (ClassFile.belongsToValue(method.type)) {
        return true;
      }
      Users.callersOf(method).forEach(methods::add);
    }
    return false;
  }

  /** The role of a field that holds one of the JDK's collections or atomics, or an array. */
  Role of(Field field) {
    Role role = roles.get(field);
    if (role == null) {
      role =
          reach.isOwn(field.getDeclaringClass()) ? decide(target(Kind.FIELD, field)) : Role.INPUT;
      roles.put(field, role);
    }
    return role;
  }

  private Role decide(Target field) {
    Set<Use> all = EnumSet.noneOf(Use.class);
    boolean writesBlindly = false;
    Numbering<Target> writers = new Numbering<>();
    for (Target reader : reach.readersOf(field)) {
      if (reach.runs(reader)) {
        Set<Use> uses = FieldUses.of(reader, field);
        // No use at all means a handle on the field, as in a record's toString.
        all.addAll(uses.isEmpty() ? Set.of(Use.READ) : uses);
        if (uses.contains(Use.WRITE)) {
          writers.add(reader);
          writesBlindly |= !uses.contains(Use.READ);
        }
      }
    }
    if (!all.contains(Use.WRITE)) {
      return Role.INPUT;
    }
    if (!all.contains(Use.READ)) {
      return Role.LOG;
    }
    for (Target user : Users.of(field)) {
      Set<Use> uses = FieldUses.of(user, field);
      boolean isOutside = !reach.runs(user) && !initialises(user, field);
      if (uses.contains(Use.LEAK)
          || uses.contains(Use.RETURN)
          || (isOutside && (uses.contains(Use.WRITE) || uses.contains(Use.ASSIGN)))) {
        return Role.SHARED;
      }
    }
    return writesBlindly || isCalledFromOutside(writers) ? Role.SHARED : Role.CACHE;
  }

  private boolean isCalledFromOutside(Numbering<Target> methods) {
    for (int i = 0; i < methods.items().size(); i++) {
      for (Target caller : Users.callersOf(methods.items().get(i))) {
        if (!reach.runs(caller)) {
          return true;
        }
        methods.add(caller);
      }
    }
    return false;
  }

  /** Whether no code but its initialiser can change the collection or array in a static field. */
  boolean isFrozen(Field field) {
    if (field.isSynthetic() || !reach.isOwn(field.getDeclaringClass())) {
      return field.isSynthetic();
    }
    Target target = target(Kind.FIELD, field);
    for (Target user : Users.of(target)) {
      Set<Use> uses = FieldUses.of(user, target);
      if (initialises(user, target)
          ? uses.contains(Use.LEAK)
          : !Set.of(Use.READ, Use.CHAINED_COMMAND).containsAll(uses)) {
        return false;
      }
    }
    return ClassFile.of(target.type).initialiser().allocates(target.name);
  }

  /** See {@link Setups#of}. */
  List<Target> setupOf(Field field) {
    List<Target> setup = setups.get(field);
    if (setup == null) {
      setup =
          reach.isOwn(field.getDeclaringClass())
              ? Setups.of(target(Kind.FIELD, field), reach)
              : List.of();
      setups.put(field, setup);
    }
    return setup;
  }

  /** Refuses a static field that is assigned outside its initialiser. */
  void requireConstant(Field field) {
    if (Modifier.isFinal(field.getModifiers()) || field.isSynthetic()) {
      return;
    }
    Target target = target(Kind.FIELD, field);
    for (Target user : Users.of(target)) {
      if (!initialises(user, target) && FieldUses.of(user, target).contains(Use.ASSIGN)) {
        throw new FingerprintException(
            "it reads the static field "
                + Names.member(target.type, target.name)
                + ", which is assigned outside its initialiser, in "
                + Names.member(user.type, user.name)
                + "; make the field final, or pass its value as an argument");
      }
    }
  }

  static boolean initialises(Target method, Target field) {
    if (method.type != field.type) {
      return false;
    }
    boolean isStatic =
        Modifier.isStatic(
            Objects.requireNonNull(ClassFile.of(field.type).field(field.name)).access);
    return method.name.equals(isStatic ? "<clinit>" : "<init>");
  }
}

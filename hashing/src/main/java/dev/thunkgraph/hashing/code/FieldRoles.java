package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.code.Behaviour.Reflection;
import dev.thunkgraph.hashing.code.Target.Kind;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Decides, from who touches a field and how, whether what it holds is an input of a function. */
final class FieldRoles {
  enum Role {
    /** The function only adds to it: a log. */
    LOG,
    /** The function changes it and reads it, and not as a memo table. */
    SHARED,
    /** Nothing but its initialiser and the function fills it, where the function looks it up. */
    CACHE,
    /** A memo table that other code fills too. */
    SHARED_CACHE,
    INPUT
  }

  private final Reach reach;

  FieldRoles(Reach reach) {
    this.reach = reach;
  }

  static Target target(Field field) {
    return new Target(Kind.FIELD, field.getDeclaringClass(), field.getName(), "");
  }

  /** Whether the value of a field of the program can reach a result. */
  boolean isRead(Field field) {
    Target target = target(field);
    return reach.shows(field.getDeclaringClass())
        || (reach.readersOf(target).isEmpty() ? isReadByValue(target) : !isStatistic(field));
  }

  /** The function may pass the object to a method of its argument, whose identity lacks it. */
  private static boolean isReadByValue(Target field) {
    for (Target method : readersAndCallers(field)) {
      if (ClassFile.belongsToValue(method.type)) {
        return true;
      }
    }
    return false;
  }

  /** The methods of the whole program that read a field, and their callers at any remove. */
  private static List<Target> readersAndCallers(Target field) {
    Numbering<Target> methods = new Numbering<>();
    for (Target user : Users.of(field)) {
      if (FieldUses.of(user, field).contains(Use.READ)) {
        methods.add(user);
      }
    }
    for (int i = 0; i < methods.items().size(); i++) {
      methods.addAll(Users.callersOf(methods.items().get(i)));
    }
    return methods.items();
  }

  /** Whether it is a number that the function only adds to or logs, as in {@code calls++}. */
  private boolean isStatistic(Field field) {
    if (!field.getType().isPrimitive() || Modifier.isFinal(field.getModifiers())) {
      return false;
    }
    Target target = target(field);
    boolean isAssigned = false;
    for (Target reader : reach.readersOf(target)) {
      ClassFile file = ClassFile.of(reader.type);
      MethodNode method = file.method(reader.name, reader.descriptor);
      Set<Use> uses = FieldUses.of(reader, target);
      if (method == null || uses.isEmpty()) {
        return false;
      }
      isAssigned |= uses.contains(Use.ASSIGN);
      for (AbstractInsnNode instruction : method.instructions) {
        if (FieldUses.refersTo(file, instruction, target)
            && !Reporting.isOnlyReported(file.code.flow(method), instruction)) {
          return false;
        }
      }
    }
    return isAssigned;
  }

  /** The role of a field that holds a collection, an atomic or an array. */
  Role of(Field field) {
    boolean isHidden =
        reach.isOwn(field.getDeclaringClass())
            && !field.isSynthetic()
            && (Modifier.isStatic(field.getModifiers()) || !reach.shows(field.getDeclaringClass()));
    return isHidden ? decide(field) : Role.INPUT;
  }

  private Role decide(Field held) {
    Target field = target(held);
    Set<Use> all = EnumSet.noneOf(Use.class);
    boolean isMemo = true;
    Numbering<Target> writers = new Numbering<>();
    for (Target reader : reach.readersOf(field)) {
      Set<Use> uses = FieldUses.of(reader, field);
      // No use at all means a handle on the field, as in a record's toString.
      all.addAll(uses.isEmpty() ? Set.of(Use.READ) : uses);
      if (uses.contains(Use.WRITE)) {
        writers.add(reader);
        isMemo &= FieldUses.fillsMemo(uses);
      }
    }
    if (!all.contains(Use.WRITE)) {
      return Role.INPUT;
    }
    if (!all.contains(Use.READ)) {
      return isReadByAnotherFunction(field) ? Role.SHARED : Role.LOG;
    }
    if (!isMemo || all.contains(Use.TALLY)) {
      return Role.SHARED;
    }
    return isAllocated(held) && !isWrittenOutside(held, false) && !isCalledFromOutside(writers)
        ? Role.CACHE
        : Role.SHARED_CACHE;
  }

  /** That function would miss the entries of each run that is answered from the store. */
  private static boolean isReadByAnotherFunction(Target field) {
    return readersAndCallers(field).stream().anyMatch(Users::isInFunction);
  }

  /** Whether code that the function does not reach can put something into what a field holds. */
  boolean isWrittenOutside(Field held, boolean byInitialiserToo) {
    Target field = target(held);
    for (Target user : Users.of(field)) {
      Set<Use> uses = FieldUses.of(user, field);
      boolean isInitialiser = initialises(user, field);
      boolean isOutside = isInitialiser ? byInitialiserToo : !reach.contains(user);
      if (uses.contains(Use.RETURN)
          || (uses.contains(Use.LEAK) && !(isInitialiser && onlyFills(user)))
          || (isOutside && uses.contains(Use.WRITE))
          || (isOutside && !isInitialiser && uses.contains(Use.ASSIGN))) {
        return true;
      }
    }
    return false;
  }

  /** Whether all that a method calls is {@code Arrays.fill}, and constructors. */
  private static boolean onlyFills(Target initialiser) {
    for (AbstractInsnNode instruction : Users.codeOf(initialiser).instructions) {
      if (instruction instanceof MethodInsnNode call && call.owner.equals("java/util/Arrays")) {
        return call.name.equals("fill");
      }
    }
    return false;
  }

  private boolean isCalledFromOutside(Numbering<Target> methods) {
    for (int i = 0; i < methods.items().size(); i++) {
      for (Target caller : Users.callersOf(methods.items().get(i))) {
        if (!reach.contains(caller)) {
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
    Target target = target(field);
    for (Target user : Users.of(target)) {
      Set<Use> uses = FieldUses.of(user, target);
      if (initialises(user, target)
          ? uses.contains(Use.LEAK)
          : !Set.of(Use.READ, Use.LOOK_UP, Use.TALLY).containsAll(uses)) {
        return false;
      }
    }
    return isAllocated(field);
  }

  /** Whether nothing but its initialiser assigns a static field. */
  boolean isConstant(Field field) {
    if (!reach.isOwn(field.getDeclaringClass()) || reach.reflection == Reflection.STATICS) {
      return false;
    }
    Target target = target(field);
    for (Target user : Users.of(target)) {
      if (!initialises(user, target) && FieldUses.of(user, target).contains(Use.ASSIGN)) {
        return false;
      }
    }
    return true;
  }

  /** Whether a field is only given new objects, and none that other code may hold too. */
  boolean isAllocated(Field held) {
    Target field = target(held);
    for (Target user : Users.of(field)) {
      ClassFile file = ClassFile.of(user.type);
      MethodNode method = Users.codeOf(user);
      for (AbstractInsnNode store : method.instructions) {
        int opcode = store.getOpcode();
        if ((opcode == Opcodes.PUTSTATIC || opcode == Opcodes.PUTFIELD)
            && FieldUses.refersTo(file, store, field)
            && !isNew(file.code.flow(method), store, opcode == Opcodes.PUTSTATIC ? 0 : 1)) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean isNew(Flow flow, AbstractInsnNode user, int index) {
    for (AbstractInsnNode value : flow.sources(user, index)) {
      boolean isMade =
          switch (value.getOpcode()) {
            case Opcodes.NEW, Opcodes.NEWARRAY, Opcodes.ANEWARRAY, Opcodes.MULTIANEWARRAY -> true;
            default ->
                value instanceof MethodInsnNode call
                    && (call.owner.equals("java/util/Collections")
                        ? isNew(flow, call, 0)
                        : KnownLibraries.isCache(call.owner) && call.name.startsWith("build"));
          };
      for (Flow.Operand use : flow.uses(value)) {
        int opcode = use.instruction.getOpcode();
        isMade &=
            use.instruction.equals(user)
                || use.asReceiver() != null
                || (use.index == 0 && opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE);
      }
      if (!isMade) {
        return false;
      }
    }
    return true;
  }

  private static boolean initialises(Target method, Target field) {
    if (method.type != field.type) {
      return false;
    }
    FieldNode declared = Objects.requireNonNull(ClassFile.of(field.type).code.field(field.name));
    return method.name.equals(Modifier.isStatic(declared.access) ? "<clinit>" : "<init>");
  }
}

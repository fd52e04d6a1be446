package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.LambdaSite;
import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.CodeElement;
import dev.thunkgraph.hashing.classpath.CodeElement.Kind;
import dev.thunkgraph.hashing.effects.FieldUse;
import dev.thunkgraph.hashing.effects.FieldUses;
import dev.thunkgraph.hashing.effects.JdkObjects;
import dev.thunkgraph.hashing.effects.KnownLibraries;
import dev.thunkgraph.hashing.effects.LazyFields;
import dev.thunkgraph.hashing.effects.LogOnlyValues;
import dev.thunkgraph.hashing.reach.ProgramEffects.Reflection;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Decides, from who touches a field and how, whether what it holds is an input of a function. */
public final class FieldRoles {
  public enum Role {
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

  private final ReachableCode reach;

  FieldRoles(ReachableCode reach) {
    this.reach = reach;
  }

  static CodeElement target(Field field) {
    return new CodeElement(Kind.FIELD, field.getDeclaringClass(), field.getName(), "");
  }

  /** Whether the value of a field of the program can reach a result. */
  public boolean isRead(Field field) {
    CodeElement target = target(field);
    return reach.shows(field.getDeclaringClass())
        || (reach.readersOf(target).isEmpty() ? isReadByValue(target) : !isStatistic(field));
  }

  /** The function may pass the object to a method of its argument, whose identity lacks it. */
  private static boolean isReadByValue(CodeElement field) {
    for (CodeElement method : readersAndCallers(field)) {
      // An instance of any named class may be an argument, which is called through a supertype.
      boolean isOfPlainValue =
          !method.type.isAnonymousClass()
              && !field.type.isAssignableFrom(method.type)
              && ClassFile.overrides(method.type, method.name + method.descriptor);
      if (isOfPlainValue || ClassFile.belongsToValue(method.type)) {
        return true;
      }
    }
    return false;
  }

  /** The methods of the whole program that read a field, and their callers at any remove. */
  private static List<CodeElement> readersAndCallers(CodeElement field) {
    Numbering<CodeElement> methods = new Numbering<>();
    for (CodeElement user : ProgramSearch.of(field)) {
      if (FieldUses.of(user, field).contains(FieldUse.READ)) {
        methods.add(user);
      }
    }
    for (int i = 0; i < methods.items().size(); i++) {
      methods.addAll(ProgramSearch.callersOf(methods.items().get(i)));
    }
    return methods.items();
  }

  /** Whether it is a number that the function only adds to or logs, as in {@code calls++}. */
  private boolean isStatistic(Field field) {
    if (!field.getType().isPrimitive() || Modifier.isFinal(field.getModifiers())) {
      return false;
    }
    CodeElement target = target(field);
    boolean isAssigned = false;
    for (CodeElement reader : reach.readersOf(target)) {
      ClassFile file = ClassFile.of(reader.type);
      MethodNode method = file.method(reader.name, reader.descriptor);
      Set<FieldUse> uses = FieldUses.of(reader, target);
      if (method == null || uses.isEmpty()) {
        return false;
      }
      isAssigned |= uses.contains(FieldUse.ASSIGN);
      for (AbstractInsnNode instruction : method.instructions) {
        if (FieldUses.refersTo(file, instruction, target)
            && !LogOnlyValues.isOnlyReported(file.code.flow(method), instruction)) {
          return false;
        }
      }
    }
    return isAssigned;
  }

  /** The role of a field that holds a collection, an atomic or an array. */
  public Role of(Field field) {
    boolean isHidden =
        reach.isOwn(field.getDeclaringClass())
            && !field.isSynthetic()
            && (Modifier.isStatic(field.getModifiers()) || !reach.shows(field.getDeclaringClass()));
    return isHidden ? decide(field) : Role.INPUT;
  }

  private Role decide(Field held) {
    CodeElement field = target(held);
    Set<FieldUse> all = EnumSet.noneOf(FieldUse.class);
    boolean isMemo = true;
    Numbering<CodeElement> writers = new Numbering<>();
    for (CodeElement reader : reach.readersOf(field)) {
      Set<FieldUse> uses = FieldUses.of(reader, field);
      // No use at all means a handle on the field, as in a record's toString.
      all.addAll(uses.isEmpty() ? Set.of(FieldUse.READ) : uses);
      if (uses.contains(FieldUse.WRITE)) {
        writers.add(reader);
        isMemo &= FieldUses.fillsMemo(uses);
      }
    }
    if (!all.contains(FieldUse.WRITE)) {
      return Role.INPUT;
    }
    if (!all.contains(FieldUse.READ)) {
      return isReadByAnotherFunction(field) ? Role.SHARED : Role.LOG;
    }
    if (!isMemo
        || all.contains(FieldUse.TALLY)
        || all.contains(FieldUse.UNKEYED)
        || canGainOtherEntries(held)) {
      return Role.SHARED;
    }
    return !isWrittenOutside(held, false) && !isCalledFromOutside(writers)
        ? Role.CACHE
        : Role.SHARED_CACHE;
  }

  /**
   * Whether an entry that is added to a table while the function runs may not follow from its key.
   * Other code may add it, through the field or through a reference that it has. Or it may rest on
   * a tracked read, which a later call that finds the entry would lack.
   */
  public boolean canGainOtherEntries(Field held) {
    CodeElement field = target(held);
    List<CodeElement> writers = new ArrayList<>();
    for (CodeElement user : ProgramSearch.of(field)) {
      Set<FieldUse> uses = FieldUses.of(user, field);
      if (handsOut(user, field, uses)) {
        return true;
      }
      if (!reach.contains(user) && uses.contains(FieldUse.WRITE)) {
        writers.add(user);
      }
    }
    return !isAllocated(held)
        || (reach.behaviour.readsOutside() && !dependsOnKeysAlone(held))
        || ConcurrentCode.canRunOnAnyThread(writers, field);
  }

  /**
   * Whether the methods that fill a table take only numbers and strings, and read no other state.
   */
  public boolean dependsOnKeysAlone(Field held) {
    CodeElement field = target(held);
    for (CodeElement user : reach.readersOf(field)) {
      for (CodeElement filler : fillersIn(user, field)) {
        if (!Modifier.isStatic(ProgramSearch.codeOf(filler).access)
            || !ReachRoot.takesOnlyPlainTypes(filler.descriptor)) {
          return false;
        }
        ReachableCode code =
            ReachableCode.of(List.of(ReachRoot.of(filler)), Reflection.NONE, false);
        if (!code.behaviour.onlyComputes() || !code.readsNoFieldBut(field)) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * The methods that work out the entries which a method adds: the lambdas that it gives to {@code
   * computeIfAbsent}, if they capture nothing, and otherwise the method itself.
   */
  private static List<CodeElement> fillersIn(CodeElement user, CodeElement field) {
    if (!FieldUses.of(user, field).contains(FieldUse.WRITE)) {
      return List.of();
    }
    ClassFile file = ClassFile.of(user.type);
    MethodNode method = ProgramSearch.codeOf(user);
    DataFlow flow = file.code.flow(method);
    List<CodeElement> lambdas = new ArrayList<>();
    for (AbstractInsnNode load : method.instructions) {
      for (DataFlow.Operand use :
          FieldUses.refersTo(file, load, field) ? flow.uses(load) : List.<DataFlow.Operand>of()) {
        MethodInsnNode call = use.asReceiver();
        if (call == null || !call.name.equals("computeIfAbsent")) {
          return List.of(user);
        }
        for (AbstractInsnNode function : flow.sources(call, 2)) {
          LambdaSite site = LambdaSite.of(function);
          if (site == null
              || flow.operandCount(function) > 0
              || !site.body().getOwner().equals(file.node.name)
              || file.method(site.body().getName(), site.body().getDesc()) == null) {
            return List.of(user);
          }
          lambdas.add(
              new CodeElement(
                  Kind.METHOD, user.type, site.body().getName(), site.body().getDesc()));
        }
      }
    }
    return lambdas;
  }

  private static boolean handsOut(CodeElement user, CodeElement field, Set<FieldUse> uses) {
    return uses.contains(FieldUse.RETURN)
        || (uses.contains(FieldUse.LEAK) && !(initialises(user, field) && onlyFills(user)));
  }

  /**
   * Whether a function or a task can change a static field, or the container in it, and then change
   * it back. No check after a call would see that. Filling it lazily, or with one constant, goes
   * one way only, and so does adding to a log or a memo table.
   */
  public boolean canChangeBack(Field held) {
    if (!reach.isOwn(held.getDeclaringClass()) || held.isSynthetic()) {
      return false;
    }
    CodeElement field = target(held);
    boolean isContainer =
        held.getType().isArray() || JdkObjects.isContainerType(Type.getDescriptor(held.getType()));
    if (Modifier.isFinal(held.getModifiers()) && !isContainer) {
      return false;
    }
    Set<Integer> constants = new HashSet<>();
    for (CodeElement user : ProgramSearch.of(field)) {
      Set<FieldUse> uses = initialises(user, field) ? Set.of() : FieldUses.of(user, field);
      boolean assigns =
          uses.contains(FieldUse.ASSIGN) && !(user.type == field.type && LazyFields.isLazy(held));
      boolean alters = isContainer && uses.contains(FieldUse.WRITE) && !FieldUses.fillsMemo(uses);
      if ((assigns || alters)
          && (reach.contains(user) || ConcurrentCode.canRunInTask(user, field))
          && ((assigns && !assignsOneConstant(user, field, constants))
              || (alters && of(held) != Role.LOG))) {
        return true;
      }
    }
    return false;
  }

  /** {@code constants} gathers the instructions that give them. */
  private static boolean assignsOneConstant(
      CodeElement user, CodeElement field, Set<Integer> constants) {
    ClassFile file = ClassFile.of(user.type);
    MethodNode method = ProgramSearch.codeOf(user);
    for (AbstractInsnNode store : method.instructions) {
      if (store.getOpcode() == Opcodes.PUTSTATIC && FieldUses.refersTo(file, store, field)) {
        for (AbstractInsnNode value : file.code.flow(method).sources(store, 0)) {
          if (value.getOpcode() < Opcodes.ACONST_NULL || value.getOpcode() > Opcodes.DCONST_1) {
            return false;
          }
          constants.add(value.getOpcode());
        }
      }
    }
    return constants.size() == 1;
  }

  /** That function would miss the entries of each run that is answered from the store. */
  private static boolean isReadByAnotherFunction(CodeElement field) {
    return readersAndCallers(field).stream().anyMatch(ProgramSearch::isInFunction);
  }

  /** Whether code that the function does not reach can put something into what a field holds. */
  public boolean isWrittenOutside(Field held, boolean byInitialiserToo) {
    CodeElement field = target(held);
    for (CodeElement user : ProgramSearch.of(field)) {
      Set<FieldUse> uses = FieldUses.of(user, field);
      boolean isInitialiser = initialises(user, field);
      boolean isOutside = isInitialiser ? byInitialiserToo : !reach.contains(user);
      if (handsOut(user, field, uses)
          || (isOutside && uses.contains(FieldUse.WRITE))
          || (isOutside && !isInitialiser && uses.contains(FieldUse.ASSIGN))) {
        return true;
      }
    }
    return false;
  }

  /** Whether all that a method calls is {@code Arrays.fill}, and constructors. */
  private static boolean onlyFills(CodeElement initialiser) {
    for (AbstractInsnNode instruction : ProgramSearch.codeOf(initialiser).instructions) {
      if (instruction instanceof MethodInsnNode call && call.owner.equals("java/util/Arrays")) {
        return call.name.equals("fill");
      }
    }
    return false;
  }

  private boolean isCalledFromOutside(Numbering<CodeElement> methods) {
    for (int i = 0; i < methods.items().size(); i++) {
      for (CodeElement caller : ProgramSearch.callersOf(methods.items().get(i))) {
        if (!reach.contains(caller)) {
          return true;
        }
        methods.add(caller);
      }
    }
    return false;
  }

  /** Whether no code but its initialiser can change the collection or array in a static field. */
  public boolean isFrozen(Field field) {
    if (field.isSynthetic() || !reach.isOwn(field.getDeclaringClass())) {
      return field.isSynthetic();
    }
    CodeElement target = target(field);
    for (CodeElement user : ProgramSearch.of(target)) {
      Set<FieldUse> uses = FieldUses.of(user, target);
      if (initialises(user, target)
          ? uses.contains(FieldUse.LEAK) || uses.contains(FieldUse.VIEW)
          : !Set.of(FieldUse.READ, FieldUse.LOOK_UP, FieldUse.TALLY).containsAll(uses)) {
        return false;
      }
    }
    return isAllocated(field);
  }

  /** Whether nothing but its initialiser assigns a static field. */
  public boolean isConstant(Field field) {
    // An annotation asks a library, such as a parser of options, to assign the field.
    if (!reach.isOwn(field.getDeclaringClass())
        || reach.reflection == Reflection.STATICS
        || field.getDeclaredAnnotations().length > 0) {
      return false;
    }
    return ProgramSearch.assignersOf(target(field)).isEmpty();
  }

  /** Whether a field is only given new objects, and none that other code may hold too. */
  private boolean isAllocated(Field held) {
    CodeElement field = target(held);
    for (CodeElement user : ProgramSearch.of(field)) {
      ClassFile file = ClassFile.of(user.type);
      MethodNode method = ProgramSearch.codeOf(user);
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

  private static boolean isNew(DataFlow flow, AbstractInsnNode user, int index) {
    for (AbstractInsnNode value : flow.sources(user, index)) {
      boolean isMade =
          switch (value.getOpcode()) {
            case Opcodes.NEW, Opcodes.NEWARRAY, Opcodes.ANEWARRAY, Opcodes.MULTIANEWARRAY -> true;
            default ->
                value instanceof MethodInsnNode call
                    && (call.owner.equals("java/util/Collections")
                        ? isNew(flow, call, 0)
                        : KnownLibraries.makesContainer(call.owner, call.name));
          };
      for (DataFlow.Operand use : flow.uses(value)) {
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

  static boolean initialises(CodeElement method, CodeElement field) {
    if (method.type != field.type) {
      return false;
    }
    FieldNode declared = Objects.requireNonNull(ClassFile.of(field.type).code.field(field.name));
    return method.name.equals(Modifier.isStatic(declared.access) ? "<clinit>" : "<init>");
  }
}

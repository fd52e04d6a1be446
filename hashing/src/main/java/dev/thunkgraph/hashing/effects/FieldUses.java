package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.DataFlow;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.Numbering;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.CodeElement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Classifies what one method does with a field, as {@link FieldUse}s, by following each load to the
 * instructions that consume it.
 */
public final class FieldUses {
  private static final List<String> WRITERS =
      List.of(
          "add",
          "put",
          "set",
          "remove",
          "retain",
          "replace",
          "compute",
          "merge",
          "offer",
          "push",
          "pop",
          "poll",
          "take",
          "drain",
          "sort",
          "append",
          "insert",
          "delete",
          "load",
          "increment",
          "decrement",
          "getAnd",
          "updateAnd",
          "accumulate",
          "compareAnd",
          "lazySet",
          "flip",
          "applyPattern",
          "asMap");

  /** Methods that give a member of their receiver. */
  private static final Set<String> MEMBERS =
      Set.of("get", "getOrDefault", "computeIfAbsent", "next", "getValue");

  /** Methods that give a view of their receiver. */
  private static final Set<String> VIEWS =
      Set.of(
          "keySet",
          "navigableKeySet",
          "descendingKeySet",
          "values",
          "entrySet",
          "iterator",
          "listIterator",
          "descendingIterator",
          "subList",
          "subMap",
          "subSet",
          "headMap",
          "headSet",
          "tailMap",
          "tailSet",
          "descendingMap",
          "descendingSet",
          "reversed");

  private static final Set<String> LOOK_UPS = Set.of("get", "getOrDefault", "computeIfAbsent");
  private static final Set<String> MEMO_METHODS =
      Set.of("containsKey", "put", "putIfAbsent", "remove", "clear");

  private final DataFlow flow;
  private final Set<AbstractInsnNode> loads = new HashSet<>();
  private final Set<FieldUse> uses = EnumSet.noneOf(FieldUse.class);

  /** The method's class, if that is loaded. */
  private final @Nullable Class<?> from;

  private FieldUses(DataFlow flow, @Nullable Class<?> from) {
    this.flow = flow;
    this.from = from;
  }

  public static Set<FieldUse> of(CodeElement method, CodeElement field) {
    ClassFile file = ClassFile.of(method.type);
    MethodNode code = file.method(method.name, method.descriptor);
    List<AbstractInsnNode> accesses = new ArrayList<>();
    for (AbstractInsnNode instruction : code == null ? new InsnList() : code.instructions) {
      if (refersTo(file, instruction, field)) {
        accesses.add(instruction);
      }
    }
    return code == null || accesses.isEmpty()
        ? Set.of()
        : new FieldUses(file.code.flow(code), file.type).search(accesses);
  }

  /** For a class that is not loaded. */
  public static Set<FieldUse> of(Bytecode type, MethodNode method, String owner, String field) {
    List<AbstractInsnNode> accesses = new ArrayList<>();
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof FieldInsnNode access
          && access.name.equals(field)
          && access.owner.equals(owner)) {
        accesses.add(instruction);
      }
    }
    return accesses.isEmpty() ? Set.of() : of(type.flow(method), accesses);
  }

  /** What a method does with some values, such as a parameter. */
  public static Set<FieldUse> of(DataFlow flow, List<AbstractInsnNode> accesses) {
    return new FieldUses(flow, null).search(accesses);
  }

  private Set<FieldUse> search(List<AbstractInsnNode> accesses) {
    loads.addAll(accesses);
    for (AbstractInsnNode access : accesses) {
      if (access.getOpcode() == Opcodes.PUTSTATIC || access.getOpcode() == Opcodes.PUTFIELD) {
        uses.add(FieldUse.ASSIGN);
      } else {
        follow(access);
      }
    }
    return uses;
  }

  /** Whether a method that writes to a table does so as one that memoizes does. */
  public static boolean fillsMemo(Set<FieldUse> uses) {
    return uses.contains(FieldUse.LOOK_UP) && !uses.contains(FieldUse.TALLY);
  }

  public static boolean refersTo(ClassFile file, AbstractInsnNode instruction, CodeElement field) {
    return instruction instanceof FieldInsnNode access
        && access.name.equals(field.name)
        && field.equals(ClassFile.resolveField(file.type, access.owner, access.name));
  }

  /** Changing a member of the object, as in {@code grid[x][y] = 1}, changes the object too. */
  private void follow(AbstractInsnNode load) {
    Numbering<AbstractInsnNode> parts = new Numbering<>();
    parts.add(load);
    for (int i = 0; i < parts.items().size(); i++) {
      for (DataFlow.Operand use : flow.uses(parts.items().get(i))) {
        AbstractInsnNode user = use.instruction;
        int opcode = user.getOpcode();
        if (i > 0) {
          noteUseOfPart(parts.items().get(i), use);
        }
        MethodInsnNode call = use.asReceiver();
        if (call != null) {
          classify(call, i == 0);
          parts.addAll(givesPart(call) ? List.of(call) : List.of());
        } else if (use.index == 0 && opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE) {
          uses.add(FieldUse.WRITE);
          noteIfMadeFromContent(user, 2);
          noteIfUnkeyed(user);
        } else if (use.index == 0 && opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD) {
          noteRead(user);
          noteLookUp(user);
          parts.addAll(opcode == Opcodes.AALOAD ? List.of(user) : List.of());
        } else if (!(user instanceof MethodInsnNode other && LogOnlyValues.reports(flow, other))) {
          uses.add(FieldUse.READ);
          if (i == 0 && opcode != Opcodes.ARRAYLENGTH && !(user instanceof JumpInsnNode)) {
            uses.add(opcode == Opcodes.ARETURN ? FieldUse.RETURN : FieldUse.LEAK);
          }
        }
      }
    }
  }

  private static boolean givesPart(MethodInsnNode call) {
    return MEMBERS.contains(call.name) || VIEWS.contains(call.name);
  }

  private void noteUseOfPart(AbstractInsnNode part, DataFlow.Operand use) {
    if (part instanceof MethodInsnNode view && VIEWS.contains(view.name)) {
      MethodInsnNode call = use.asReceiver();
      // An entry has setValue, which only the variable of a loop is followed to.
      if (call == null || (view.name.equals("entrySet") && !call.name.equals("iterator"))) {
        uses.add(FieldUse.VIEW);
      }
    } else if (from != null
        && use.index == 0
        && MemoEntries.changesReceiver(from, use.instruction)) {
      uses.add(FieldUse.UNKEYED);
    }
  }

  private void noteIfUnkeyed(AbstractInsnNode store) {
    if (!MemoEntries.followsFromKey(flow, store, from != null && !JdkObjects.isStateless(from))) {
      uses.add(FieldUse.UNKEYED);
    }
  }

  private void classify(MethodInsnNode call, boolean isOnWhole) {
    boolean clears = call.name.equals("clear");
    boolean writes =
        (call.owner.startsWith("java/util/")
                || call.owner.startsWith("java/text/")
                || call.owner.startsWith("java/lang/StringBu")
                || call.owner.endsWith("ThreadLocal")
                || KnownLibraries.isCache(call.owner))
            && JvmNames.startsWithAny(call.name, WRITERS);
    if (clears || writes) {
      uses.add(clears ? FieldUse.CLEAR : FieldUse.WRITE);
    }
    // A function that is passed in, as to merge, sees the content, and can keep it in a capture.
    if (call.desc.contains("java/util/function/")
        && !(call.getPrevious() instanceof InvokeDynamicInsnNode function
            && function.desc.startsWith("()"))) {
      uses.add(FieldUse.READ);
    }
    if (!givesPart(call) && (!(writes || clears) || !flow.uses(call).isEmpty())) {
      noteRead(call);
    }
    if (writes && call.owner.endsWith("Map")) {
      noteIfUnkeyed(call);
    }
    if (LOOK_UPS.contains(call.name) && call.owner.endsWith("Map")) {
      noteLookUp(call);
    } else if (MEMO_METHODS.contains(call.name) && call.owner.endsWith("Map")) {
      noteIfMadeFromContent(call, 2);
    } else if (isOnWhole || writes) {
      uses.add(FieldUse.TALLY);
    }
  }

  private void noteRead(AbstractInsnNode value) {
    if (flow.uses(value).isEmpty() || !LogOnlyValues.isOnlyReported(flow, value)) {
      uses.add(FieldUse.READ);
    }
  }

  private void noteLookUp(AbstractInsnNode value) {
    for (DataFlow.Operand use : flow.uses(value)) {
      if (!(use.instruction instanceof JumpInsnNode)) {
        uses.add(FieldUse.LOOK_UP);
      }
    }
  }

  /** A memo is given what its method works out, and not what the caller hands it. */
  private void noteIfMadeFromContent(AbstractInsnNode store, int index) {
    for (AbstractInsnNode value : flow.sources(store, index)) {
      boolean isBoxed = value instanceof MethodInsnNode call && call.name.equals("valueOf");
      if (!Collections.disjoint(
          isBoxed ? flow.sources(value, 0) : Set.of(value), flow.parameters)) {
        uses.add(FieldUse.TALLY);
      }
    }
    for (AbstractInsnNode source : flow.ancestors(store, index)) {
      // A table that is handed to a recursive call is not read by that.
      if (flow.operandCount(source) > 0
          && source.getOpcode() != Opcodes.INVOKESTATIC
          && !Collections.disjoint(flow.sources(source, 0), loads)) {
        uses.add(FieldUse.TALLY);
      }
    }
  }
}

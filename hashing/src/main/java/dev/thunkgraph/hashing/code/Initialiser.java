package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.code.Target.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * A class's static initialiser, cut into statements wherever nothing crosses: no operand, local
 * variable, jump or handler. Statements can then affect each other only through fields.
 */
final class Initialiser {
  private final ClassFile file;
  private final MethodNode method;
  private final List<Statement> statements = new ArrayList<>();

  /** The {@code fields} are those of this class that it mentions. */
  private record Statement(List<AbstractInsnNode> code, Set<String> fields) {}

  Initialiser(ClassFile file) {
    this.file = file;
    MethodNode found = file.method("<clinit>", "()V");
    method = found == null ? new MethodNode(Opcodes.ASM9) : found;
    if (found != null) {
      cut();
    }
  }

  void writeStatementsOn(String field, PieceWriter out) {
    for (Statement statement : statements) {
      if (statement.fields.contains(field)) {
        Instructions.write(method, statement.code, out);
        writeAliases(statement, field, out);
      }
    }
  }

  /**
   * A field that is made from another may hold the same object, which is then set up through it.
   */
  private void writeAliases(Statement statement, String source, PieceWriter out) {
    for (AbstractInsnNode instruction : statement.code) {
      if (instruction.getOpcode() == Opcodes.PUTSTATIC
          && instruction instanceof FieldInsnNode store
          && store.owner.equals(file.node.name)
          && !store.name.equals(source)) {
        FieldNode alias = file.field(store.name);
        if (alias != null && (alias.access & Opcodes.ACC_FINAL) != 0) {
          out.field(store.owner, store.name, store.desc, true);
          out.edge(new Target(Kind.INITIALISER, file.type, store.name, ""));
        }
      }
    }
  }

  void writeEffects(PieceWriter out) {
    for (Statement statement : statements) {
      if (statement.fields.isEmpty() || commandsAnotherClass(statement)) {
        Instructions.write(method, statement.code, out);
      }
    }
  }

  private boolean commandsAnotherClass(Statement statement) {
    for (AbstractInsnNode instruction : statement.code) {
      if (instruction.getOpcode() == Opcodes.INVOKESTATIC
          && instruction instanceof MethodInsnNode call
          && call.desc.endsWith(")V")
          && !call.owner.startsWith("java/")
          && !call.owner.equals(file.node.name)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a field is given a new object, and not one that other code may hold too. */
  boolean allocates(String field) {
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction.getOpcode() == Opcodes.PUTSTATIC
          && instruction instanceof FieldInsnNode store
          && store.name.equals(field)) {
        AbstractInsnNode last = store.getPrevious();
        int opcode = last.getOpcode();
        boolean isNew =
            opcode == Opcodes.NEWARRAY
                || opcode == Opcodes.ANEWARRAY
                || (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE)
                || (last instanceof MethodInsnNode call && call.name.equals("<init>"));
        if (!isNew) {
          return false;
        }
      }
    }
    return true;
  }

  private void cut() {
    List<AbstractInsnNode> code = Arrays.asList(method.instructions.toArray());
    int[] joinedTo = joins(code);
    FieldUses flow = FieldUses.of(file, method);
    int start = 0;
    int mustReach = 0;
    Set<String> fields = new HashSet<>();
    boolean hasEffect = false;
    for (int i = 0; i < code.size(); i++) {
      AbstractInsnNode instruction = code.get(i);
      mustReach = Math.max(mustReach, joinedTo[i]);
      if (instruction instanceof FieldInsnNode field && field.owner.equals(file.node.name)) {
        fields.add(field.name);
      }
      hasEffect |= instruction.getOpcode() >= 0 && instruction.getOpcode() != Opcodes.RETURN;
      if (i >= mustReach && (i + 1 == code.size() || flow.hasEmptyStackAt(i + 1))) {
        if (hasEffect) {
          statements.add(new Statement(code.subList(start, i + 1), fields));
        }
        start = i + 1;
        fields = new HashSet<>();
        hasEffect = false;
      }
    }
  }

  /** For each instruction, the last one that must stand in the same statement. */
  private int[] joins(List<AbstractInsnNode> code) {
    int[] joinedTo = new int[code.size()];
    Map<Integer, AbstractInsnNode> firstUse = new HashMap<>();
    for (AbstractInsnNode instruction : code) {
      List<AbstractInsnNode> others = new ArrayList<>();
      if (instruction instanceof JumpInsnNode jump) {
        others.add(jump.label);
      } else if (instruction instanceof TableSwitchInsnNode table) {
        others.add(table.dflt);
        others.addAll(table.labels);
      } else if (instruction instanceof LookupSwitchInsnNode lookup) {
        others.add(lookup.dflt);
        others.addAll(lookup.labels);
      } else if (instruction instanceof VarInsnNode local) {
        others.add(firstUse.computeIfAbsent(local.var, slot -> instruction));
      } else if (instruction instanceof IincInsnNode local) {
        others.add(firstUse.computeIfAbsent(local.var, slot -> instruction));
      }
      for (AbstractInsnNode other : others) {
        join(joinedTo, instruction, other);
      }
    }
    for (TryCatchBlockNode handler : method.tryCatchBlocks) {
      join(joinedTo, handler.start, handler.end);
      join(joinedTo, handler.start, handler.handler);
    }
    return joinedTo;
  }

  private void join(int[] joinedTo, AbstractInsnNode one, AbstractInsnNode other) {
    int a = method.instructions.indexOf(one);
    int b = method.instructions.indexOf(other);
    joinedTo[Math.min(a, b)] = Math.max(joinedTo[Math.min(a, b)], Math.max(a, b));
  }
}

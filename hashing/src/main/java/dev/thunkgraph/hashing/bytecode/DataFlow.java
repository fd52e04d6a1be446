package dev.thunkgraph.hashing.bytecode;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * The def-use chains of one method: which instructions produce each operand, and which consume each
 * result. A value is named by the instruction that produces it. Local variables, copies and casts
 * are seen through.
 */
public final class DataFlow {
  /** A use of a value as the operand {@code index} of an instruction. A receiver is operand 0. */
  public static final class Operand {
    public final AbstractInsnNode instruction;
    public final int index;

    private Operand(AbstractInsnNode instruction, int index) {
      this.instruction = instruction;
      this.index = index;
    }

    /** The call that the value is the receiver of, if that is the use. */
    public @Nullable MethodInsnNode asReceiver() {
      return index == 0
              && instruction instanceof MethodInsnNode call
              && call.getOpcode() != Opcodes.INVOKESTATIC
          ? call
          : null;
    }
  }

  public final MethodNode method;

  /** What stands for each parameter's value, starting with {@code this} if there is one. */
  public final List<AbstractInsnNode> parameters = new ArrayList<>();

  private final Map<AbstractInsnNode, List<Set<AbstractInsnNode>>> operands = new HashMap<>();
  private final Map<AbstractInsnNode, List<Operand>> uses = new HashMap<>();
  private final BitSet stackIsEmpty = new BitSet();

  DataFlow(String owner, MethodNode method) {
    this.method = method;
    try {
      @Nullable Frame<SourceValue>[] frames = new Analyzer<>(new Tracer()).analyze(owner, method);
      for (int i = 0; i < frames.length; i++) {
        Frame<SourceValue> frame = frames[i];
        stackIsEmpty.set(i, frame != null && frame.getStackSize() == 0);
      }
    } catch (AnalyzerException e) {
      throw new NoBytecodeException(owner + "." + method.name);
    }
  }

  /** The values that an operand can be. */
  public Set<AbstractInsnNode> sources(AbstractInsnNode instruction, int index) {
    List<Set<AbstractInsnNode>> all = operands.get(instruction);
    return all == null || index >= all.size() ? Set.of() : all.get(index);
  }

  public int operandCount(AbstractInsnNode instruction) {
    return operands.getOrDefault(instruction, List.of()).size();
  }

  /** The uses of a value; none if it is discarded. */
  public List<Operand> uses(AbstractInsnNode value) {
    return uses.getOrDefault(value, List.of());
  }

  /** All the values that go into an operand, at any remove. */
  public List<AbstractInsnNode> ancestors(AbstractInsnNode instruction, int index) {
    Numbering<AbstractInsnNode> found = new Numbering<>();
    found.addAll(sources(instruction, index));
    for (int i = 0; i < found.items().size(); i++) {
      for (Set<AbstractInsnNode> values : operands.getOrDefault(found.items().get(i), List.of())) {
        found.addAll(values);
      }
    }
    return found.items();
  }

  public boolean hasEmptyStackAt(AbstractInsnNode instruction) {
    return stackIsEmpty.get(method.instructions.indexOf(instruction));
  }

  private final class Tracer extends SourceInterpreter {
    Tracer() {
      super(Opcodes.ASM9);
    }

    @Override
    public SourceValue newParameterValue(boolean isInstanceMethod, int local, Type type) {
      AbstractInsnNode parameter = new VarInsnNode(type.getOpcode(Opcodes.ILOAD), local);
      parameters.add(parameter);
      return new SourceValue(type.getSize(), parameter);
    }

    @Override
    public SourceValue newExceptionValue(
        TryCatchBlockNode block, Frame<SourceValue> frame, Type type) {
      return new SourceValue(1, block.handler);
    }

    @Override
    public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
      return value;
    }

    @Override
    public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
      int opcode = instruction.getOpcode();
      if (opcode == Opcodes.CHECKCAST) {
        return value;
      }
      if (opcode != Opcodes.MONITORENTER && opcode != Opcodes.MONITOREXIT) {
        consume(instruction, List.of(value));
      }
      return super.unaryOperation(instruction, value);
    }

    @Override
    public SourceValue binaryOperation(AbstractInsnNode instruction, SourceValue a, SourceValue b) {
      consume(instruction, List.of(a, b));
      return super.binaryOperation(instruction, a, b);
    }

    @Override
    public SourceValue ternaryOperation(
        AbstractInsnNode instruction, SourceValue a, SourceValue b, SourceValue c) {
      consume(instruction, List.of(a, b, c));
      return super.ternaryOperation(instruction, a, b, c);
    }

    @Override
    public SourceValue naryOperation(
        AbstractInsnNode instruction, List<? extends SourceValue> values) {
      consume(instruction, values);
      return super.naryOperation(instruction, values);
    }

    private void consume(AbstractInsnNode instruction, List<? extends SourceValue> values) {
      List<Set<AbstractInsnNode>> known = operands.get(instruction);
      if (known == null) {
        known = new ArrayList<>();
        operands.put(instruction, known);
      }
      for (int i = 0; i < values.size(); i++) {
        if (i == known.size()) {
          known.add(new HashSet<>());
        }
        for (AbstractInsnNode source : values.get(i).insns) {
          if (known.get(i).add(source)) {
            uses.putIfAbsent(source, new ArrayList<>());
            uses.get(source).add(new Operand(instruction, i));
          }
        }
      }
    }
  }
}

package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.code.Target.Kind;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/** Follows what one method loads from fields to the instructions that consume it. */
final class FieldUses {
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
          "flip");
  private static final Set<String> SELECTORS =
      Set.of(
          "get",
          "getOrDefault",
          "computeIfAbsent",
          "keySet",
          "values",
          "entrySet",
          "iterator",
          "listIterator",
          "subList",
          "subMap",
          "subSet",
          "headMap",
          "headSet",
          "tailMap",
          "tailSet",
          "descendingMap",
          "descendingSet",
          "reversed",
          "next",
          "getValue");

  private final @Nullable Frame<SourceValue>[] frames;

  /** For each instruction, those that take its result as their receiver or array. */
  private final Map<AbstractInsnNode, Set<AbstractInsnNode>> receivers = new HashMap<>();

  /** The instructions whose result the method returns. */
  private final Set<AbstractInsnNode> returned = new HashSet<>();

  /** The instructions whose result is used in any other way. */
  private final Set<AbstractInsnNode> leaked = new HashSet<>();

  private FieldUses(ClassFile file, MethodNode method) {
    try {
      frames = new Analyzer<>(new Tracer()).analyze(file.node.name, method);
    } catch (AnalyzerException e) {
      throw new FingerprintException("cannot follow " + Names.member(file.type, method.name), e);
    }
  }

  static FieldUses of(ClassFile file, MethodNode method) {
    FieldUses uses = file.uses.get(method);
    if (uses == null) {
      uses = new FieldUses(file, method);
      file.uses.put(method, uses);
    }
    return uses;
  }

  /** What {@code method} does with a field, or with the results of a method that returns one. */
  static Set<Use> of(Target method, Target field) {
    ClassFile file = ClassFile.of(method.type);
    MethodNode code = file.method(method.name, method.descriptor);
    Set<Use> uses = EnumSet.noneOf(Use.class);
    if (code == null) {
      return uses;
    }
    for (AbstractInsnNode instruction : code.instructions) {
      if (refersTo(file, instruction, field)) {
        int opcode = instruction.getOpcode();
        if (opcode == Opcodes.PUTSTATIC || opcode == Opcodes.PUTFIELD) {
          uses.add(Use.ASSIGN);
        } else {
          of(file, code).follow(instruction, uses);
        }
      }
    }
    return uses;
  }

  static boolean refersTo(ClassFile file, AbstractInsnNode instruction, Target field) {
    if (field.kind != Kind.FIELD) {
      return Users.isCallOf(instruction, field);
    }
    return instruction instanceof FieldInsnNode access
        && access.name.equals(field.name)
        && field.equals(ClassFile.resolveField(file.type, access.owner, access.name));
  }

  boolean hasEmptyStackAt(int index) {
    Frame<SourceValue> frame = frames[index];
    return frame != null && frame.getStackSize() == 0;
  }

  /** Changing a member of the object, as in {@code grid[x][y] = 1}, changes the object too. */
  private void follow(AbstractInsnNode load, Set<Use> uses) {
    if (leaked.contains(load)) {
      uses.add(Use.LEAK);
      uses.add(Use.READ);
    }
    if (returned.contains(load)) {
      uses.add(Use.RETURN);
      uses.add(Use.READ);
    }
    if (startsChainOfCommands(load)) {
      uses.add(Use.CHAINED_COMMAND);
    }
    Numbering<AbstractInsnNode> sources = new Numbering<>();
    sources.add(load);
    for (int i = 0; i < sources.items().size(); i++) {
      for (AbstractInsnNode user : receivers.getOrDefault(sources.items().get(i), Set.of())) {
        int opcode = user.getOpcode();
        if (user instanceof MethodInsnNode call) {
          classify(call, uses);
          if (SELECTORS.contains(call.name)) {
            sources.add(call);
          }
        } else if (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE) {
          uses.add(Use.WRITE);
        } else {
          uses.add(Use.READ);
          if (opcode == Opcodes.AALOAD) {
            sources.add(user);
          }
        }
      }
    }
  }

  private boolean startsChainOfCommands(AbstractInsnNode load) {
    Numbering<AbstractInsnNode> chain = new Numbering<>();
    chain.add(load);
    for (int i = 0; i < chain.items().size(); i++) {
      for (AbstractInsnNode user : receivers.getOrDefault(chain.items().get(i), Set.of())) {
        if (user instanceof MethodInsnNode call) {
          if (i > 0 && isDiscarded(call)) {
            return true;
          }
          chain.add(call);
        }
      }
    }
    return false;
  }

  private boolean isDiscarded(AbstractInsnNode call) {
    return !receivers.containsKey(call) && !isHandedOn(call);
  }

  private boolean isHandedOn(AbstractInsnNode source) {
    return leaked.contains(source) || returned.contains(source);
  }

  private void classify(MethodInsnNode call, Set<Use> uses) {
    boolean discarded = isDiscarded(call);
    boolean clears = call.name.equals("clear");
    boolean writes = false;
    if (call.owner.startsWith("java/util/") || call.owner.startsWith("java/lang/StringBu")) {
      for (String prefix : WRITERS) {
        writes |= call.name.startsWith(prefix);
      }
    }
    if (discarded) {
      uses.add(Use.COMMAND);
    }
    if (clears || writes) {
      uses.add(clears ? Use.CLEAR : Use.WRITE);
    }
    // A function that is passed in, as to merge, sees the content, and can keep it in a capture.
    boolean showsContent =
        call.desc.contains("java/util/function/")
            && !(call.getPrevious() instanceof InvokeDynamicInsnNode function
                && function.desc.startsWith("()"));
    boolean returnsContent =
        SELECTORS.contains(call.name) ? isHandedOn(call) : !discarded || !(writes || clears);
    if (showsContent || returnsContent) {
      uses.add(Use.READ);
    }
  }

  /** Sees through copies and casts, and records each operand's consumers. */
  private final class Tracer extends SourceInterpreter {
    Tracer() {
      super(Opcodes.ASM9);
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
      if (opcode == Opcodes.ARETURN) {
        returned.addAll(value.insns);
      } else if (opcode != Opcodes.MONITORENTER && opcode != Opcodes.MONITOREXIT) {
        consume(instruction, List.of(value), opcode == Opcodes.ARRAYLENGTH);
      }
      return super.unaryOperation(instruction, value);
    }

    @Override
    public SourceValue binaryOperation(AbstractInsnNode instruction, SourceValue a, SourceValue b) {
      int opcode = instruction.getOpcode();
      consume(instruction, List.of(a, b), opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD);
      return super.binaryOperation(instruction, a, b);
    }

    @Override
    public SourceValue ternaryOperation(
        AbstractInsnNode instruction, SourceValue a, SourceValue b, SourceValue c) {
      consume(instruction, List.of(a, b, c), true);
      return super.ternaryOperation(instruction, a, b, c);
    }

    @Override
    public SourceValue naryOperation(
        AbstractInsnNode instruction, List<? extends SourceValue> values) {
      consume(
          instruction,
          values,
          instruction instanceof MethodInsnNode && instruction.getOpcode() != Opcodes.INVOKESTATIC);
      return super.naryOperation(instruction, values);
    }

    private void consume(
        AbstractInsnNode user, List<? extends SourceValue> operands, boolean hasReceiver) {
      for (int i = 0; i < operands.size(); i++) {
        for (AbstractInsnNode source : operands.get(i).insns) {
          if (i == 0 && hasReceiver) {
            receivers.computeIfAbsent(source, key -> new HashSet<>()).add(user);
          } else {
            leaked.add(source);
          }
        }
      }
    }
  }
}

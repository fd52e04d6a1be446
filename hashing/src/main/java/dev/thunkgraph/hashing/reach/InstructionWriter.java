package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.CodeElement.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Hashes a method's instructions in a form that is independent of the constant pool and of the rest
 * of its class file.
 */
final class InstructionWriter {
  private static final String SWITCH_MAP = "$SwitchMap$";

  private final ElementWriter out;
  private final HashBuilder sum;
  private final Map<LabelNode, Integer> positions = new HashMap<>();

  /** For each switch on an enum whose selector is being computed, the constant of each case. */
  private final Deque<Map<Integer, String>> enumSwitches = new ArrayDeque<>();

  private InstructionWriter(ElementWriter out) {
    this.out = out;
    this.sum = out.sum;
  }

  /** Writes a stretch of a method that no jump leaves, with the handlers that lie in it. */
  static void write(MethodNode method, List<AbstractInsnNode> code, ElementWriter out) {
    new InstructionWriter(out).write(method, code);
  }

  private void write(MethodNode method, List<AbstractInsnNode> code) {
    int count = 0;
    for (AbstractInsnNode instruction : code) {
      if (instruction instanceof LabelNode label) {
        positions.put(label, count);
      } else {
        count++;
      }
    }
    sum.add(count);
    for (AbstractInsnNode instruction : code) {
      if (!(instruction instanceof LabelNode)) {
        write(instruction);
      }
    }
    for (TryCatchBlockNode handler : method.tryCatchBlocks) {
      if (positions.containsKey(handler.handler)) {
        sum.add("catch").add(at(handler.start)).add(at(handler.end)).add(at(handler.handler));
        out.type(handler.type == null ? "java/lang/Throwable" : handler.type);
      }
    }
  }

  private int at(LabelNode label) {
    return positions.getOrDefault(label, -1);
  }

  private void write(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    sum.add(opcode == Opcodes.TABLESWITCH ? Opcodes.LOOKUPSWITCH : opcode);
    if (instruction instanceof VarInsnNode local) {
      sum.add(local.var);
    } else if (instruction instanceof MethodInsnNode call) {
      out.call(call.owner, call.name, call.desc);
    } else if (instruction instanceof FieldInsnNode field) {
      writeField(field);
    } else if (instruction instanceof JumpInsnNode jump) {
      sum.add(at(jump.label));
    } else if (instruction instanceof LdcInsnNode load) {
      out.constant(load.cst);
    } else if (instruction instanceof IntInsnNode number) {
      sum.add(number.operand);
    } else if (instruction instanceof TypeInsnNode named) {
      out.type(named.desc);
      if (opcode == Opcodes.NEW) {
        out.reach(Kind.INSTANCE, named.desc);
      }
    } else if (instruction instanceof InvokeDynamicInsnNode call) {
      out.dynamic(call.name, call.desc, call.bsm, call.bsmArgs);
    } else if (instruction instanceof IincInsnNode increment) {
      sum.add(increment.var).add(increment.incr);
    } else if (instruction instanceof MultiANewArrayInsnNode array) {
      out.descriptor(array.desc);
      sum.add(array.dims);
    } else if (instruction instanceof TableSwitchInsnNode table) {
      Map<Integer, LabelNode> cases = new HashMap<>();
      for (int i = 0; i < table.labels.size(); i++) {
        cases.put(table.min + i, table.labels.get(i));
      }
      writeSwitch(table, cases, table.dflt);
    } else if (instruction instanceof LookupSwitchInsnNode lookup) {
      Map<Integer, LabelNode> cases = new HashMap<>();
      for (int i = 0; i < lookup.labels.size(); i++) {
        cases.put(lookup.keys.get(i), lookup.labels.get(i));
      }
      writeSwitch(lookup, cases, lookup.dflt);
    }
  }

  private void writeField(FieldInsnNode field) {
    int opcode = field.getOpcode();
    Class<?> holder =
        opcode == Opcodes.GETSTATIC && field.name.startsWith(SWITCH_MAP)
            ? out.load(field.owner)
            : null;
    Map<Integer, String> cases = holder == null ? Map.of() : switchMap(holder, field.name);
    if (cases.isEmpty()) {
      boolean isRead = opcode == Opcodes.GETSTATIC || opcode == Opcodes.GETFIELD;
      out.field(field.owner, field.name, field.desc, isRead);
    } else {
      sum.add(SWITCH_MAP);
      enumSwitches.push(cases);
    }
  }

  /**
   * javac numbers an enum's cases across all switches of a file, so the names stand in for them.
   */
  private static Map<Integer, String> switchMap(Class<?> holder, String map) {
    Map<Integer, String> cases = new HashMap<>();
    MethodNode filler = ClassFile.of(holder).method("<clinit>", "()V");
    AbstractInsnNode[] code =
        filler == null ? new AbstractInsnNode[0] : filler.instructions.toArray();
    for (int i = 0; i + 4 < code.length; i++) {
      // map[Enum.CONSTANT.ordinal()] = number
      if (code[i] instanceof FieldInsnNode array
          && array.name.equals(map)
          && code[i + 1] instanceof FieldInsnNode constant
          && code[i + 4].getOpcode() == Opcodes.IASTORE) {
        AbstractInsnNode number = code[i + 3];
        cases.put(
            number instanceof IntInsnNode push
                ? push.operand
                : number.getOpcode() - Opcodes.ICONST_0,
            constant.name);
      }
    }
    return cases;
  }

  private void writeSwitch(
      AbstractInsnNode jump, Map<Integer, LabelNode> cases, LabelNode otherwise) {
    AbstractInsnNode load = jump.getPrevious();
    boolean onEnum =
        !enumSwitches.isEmpty()
            && load.getOpcode() == Opcodes.IALOAD
            && load.getPrevious() instanceof MethodInsnNode call
            && call.name.equals("ordinal");
    Map<Integer, String> names = onEnum ? enumSwitches.pop() : Map.of();
    SortedMap<String, Integer> sorted = new TreeMap<>();
    for (Map.Entry<Integer, LabelNode> entry : cases.entrySet()) {
      if (at(entry.getValue()) != at(otherwise)) {
        sorted.put(
            names.getOrDefault(entry.getKey(), entry.getKey().toString()), at(entry.getValue()));
      }
    }
    sum.add(at(otherwise)).add(sorted.size());
    for (Map.Entry<String, Integer> entry : sorted.entrySet()) {
      sum.add(entry.getKey()).add(entry.getValue());
    }
  }
}

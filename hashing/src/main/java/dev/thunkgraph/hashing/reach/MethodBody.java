package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.Hash;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * A method of a class file that is not loaded, in the form that operators are identified by.
 *
 * @param hash of its descriptor, its code, and whether it is static or synchronized
 * @param callees for each mention of a static or private method of its own class, that method's
 *     index; the hash holds every other callee by name
 */
public record MethodBody(String name, String descriptor, Hash hash, List<Integer> callees) {

  /**
   * The methods that have code, in the file's order.
   *
   * @throws RuntimeException of any kind that ASM throws on a damaged class file
   */
  public static List<MethodBody> allIn(byte[] classFile) {
    ClassNode type = new ClassNode(Opcodes.ASM9);
    new ClassReader(classFile).accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    type.methods.removeIf(method -> method.instructions.size() == 0);
    Map<String, Integer> exact = new HashMap<>();
    for (int i = 0; i < type.methods.size(); i++) {
      MethodNode method = type.methods.get(i);
      if ((method.access & (Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE)) != 0
          && !method.name.startsWith("<")) {
        exact.put(type.name + "." + method.name + method.desc, i);
      }
    }
    List<MethodBody> bodies = new ArrayList<>();
    for (MethodNode method : type.methods) {
      Writer out = new Writer(exact);
      int flags = method.access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNCHRONIZED);
      out.sum.add(flags).add(method.name.startsWith("<") ? method.name : "");
      // Such a method locks its class.
      out.sum.add(flags == (Opcodes.ACC_STATIC | Opcodes.ACC_SYNCHRONIZED) ? type.name : "");
      out.descriptor(method.desc);
      InstructionWriter.write(method, Arrays.asList(method.instructions.toArray()), out);
      bodies.add(new MethodBody(method.name, method.desc, out.sum.finish(), out.callees));
    }
    return bodies;
  }

  static final class Writer extends ElementWriter {
    private final Map<String, Integer> exact;
    private final List<Integer> callees = new ArrayList<>();

    private Writer(Map<String, Integer> exact) {
      super(null);
      this.exact = exact;
    }

    @Override
    void call(String owner, String name, String descriptor) {
      Integer callee = exact.get(owner + "." + name + descriptor);
      if (callee == null) {
        super.call(owner, name, descriptor);
      } else {
        sum.add("own");
        callees.add(callee);
      }
    }
  }
}

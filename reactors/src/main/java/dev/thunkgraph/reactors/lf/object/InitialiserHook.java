package dev.thunkgraph.reactors.lf.object;

import dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Makes a class with static variables call {@code Frame.$initialised} at the end of its
 * initialiser. A checkpoint then knows which variables have changed, and initialises no class to
 * find that out.
 */
final class InitialiserHook extends ClassVisitor {
  private static final String INITIALISER = "<clinit>";
  private static final String FRAME = JavaSourceBuilder.BODY.replace('.', '/') + "Frame";
  private static final String HOOK = "$initialised";

  private final String className;
  private boolean hasVariables;
  private boolean hasInitialiser;
  private boolean hadHook;

  private InitialiserHook(ClassReader reader, ClassWriter writer) {
    super(Opcodes.ASM9, writer);
    className = reader.getClassName();
  }

  /** The same bytes if the class needs no hook, or has it. */
  static byte[] addTo(byte[] classFile) {
    ClassReader reader = new ClassReader(classFile);
    ClassWriter writer = new ClassWriter(reader, 0);
    InitialiserHook hook = new InitialiserHook(reader, writer);
    reader.accept(hook, 0);
    return hook.hasVariables && !hook.hadHook ? writer.toByteArray() : classFile;
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String descriptor, String signature, @Nullable Object constant) {
    // The fields of an enum's constants count too.
    hasVariables |=
        (access & Opcodes.ACC_STATIC) != 0
            && (access & Opcodes.ACC_SYNTHETIC) == 0
            && constant == null;
    return super.visitField(access, name, descriptor, signature, constant);
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
    if (!name.equals(INITIALISER)) {
      return method;
    }
    hasInitialiser = true;
    return new MethodVisitor(api, method) {
      @Override
      public void visitMethodInsn(
          int opcode, String owner, String called, String type, boolean isInterface) {
        hadHook |= called.equals(HOOK);
        super.visitMethodInsn(opcode, owner, called, type, isInterface);
      }

      @Override
      public void visitInsn(int opcode) {
        if (opcode == Opcodes.RETURN) {
          super.visitLdcInsn(Type.getObjectType(className));
          super.visitMethodInsn(Opcodes.INVOKESTATIC, FRAME, HOOK, "(Ljava/lang/Class;)V", false);
        }
        super.visitInsn(opcode);
      }

      @Override
      public void visitMaxs(int stack, int locals) {
        super.visitMaxs(stack + 1, locals);
      }
    };
  }

  @Override
  public void visitEnd() {
    if (!hasInitialiser) {
      MethodVisitor method = visitMethod(Opcodes.ACC_STATIC, INITIALISER, "()V", null, null);
      method.visitCode();
      method.visitInsn(Opcodes.RETURN);
      method.visitMaxs(0, 0);
      method.visitEnd();
    }
    super.visitEnd();
  }
}

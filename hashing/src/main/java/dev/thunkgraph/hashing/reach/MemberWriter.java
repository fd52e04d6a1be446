package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.CodeElement;
import dev.thunkgraph.hashing.classpath.CodeElement.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.ParameterNode;
import org.objectweb.asm.tree.RecordComponentNode;
import org.objectweb.asm.tree.TypeAnnotationNode;

/**
 * Hashes all that reflection can read of a class: its members, with their names, types and
 * annotations.
 */
final class MemberWriter {
  private final Class<?> type;
  private final ElementWriter out;

  /** Unlike the class's {@link Bytecode}, this has the names of parameters. */
  private final ClassNode node = new ClassNode(Opcodes.ASM9);

  MemberWriter(ClassFile file, ElementWriter out) {
    this.type = file.type;
    this.out = out;
    new ClassReader(file.bytes).accept(node, ClassReader.SKIP_CODE);
  }

  void write() {
    out.sum.add(type.getModifiers());
    writeSignature(node.signature);
    writeAnnotations(node.visibleAnnotations);
    writeAnnotations(node.visibleTypeAnnotations);
    for (String subclass : Bytecode.orEmpty(node.permittedSubclasses)) {
      out.reach(Kind.MEMBERS, subclass);
    }
    for (RecordComponentNode component : Bytecode.orEmpty(node.recordComponents)) {
      out.sum.add(component.name);
      writeAnnotations(component.visibleAnnotations);
      writeAnnotations(component.visibleTypeAnnotations);
    }
    for (FieldNode field : node.fields) {
      if ((field.access & Opcodes.ACC_STATIC) == 0 || field.visibleAnnotations != null) {
        out.sum.add(field.name).add(field.access);
        if ((field.access & Opcodes.ACC_SYNTHETIC) == 0) {
          writeSignature(field.signature == null ? field.desc : field.signature);
        }
        writeAnnotations(field.visibleAnnotations);
        writeAnnotations(field.visibleTypeAnnotations);
      }
    }
    writeMethods(new CodeElement(Kind.MEMBERS, type));
    writePackage();
  }

  void writeMethods(CodeElement members) {
    for (MethodNode method : node.methods) {
      if (ElementHasher.isFindable(members, method)) {
        out.edge(new CodeElement(Kind.METHOD, type, method.name, method.desc));
        out.sum.add(method.access).add(JvmNames.stable(String.join(" ", method.exceptions)));
        // The constructor of an inner class takes the outer instance, which no library is shown.
        if (!method.name.equals("<init>") || !type.isAnonymousClass()) {
          writeSignature(method.signature == null ? method.desc : method.signature);
        }
        writeAnnotations(method.visibleAnnotations);
        writeAnnotations(method.visibleTypeAnnotations);
        writeValue(method.annotationDefault == null ? List.of() : method.annotationDefault);
        for (ParameterNode parameter : Bytecode.orEmpty(method.parameters)) {
          out.sum.add(String.valueOf(parameter.name)).add(parameter.access);
        }
        if (method.visibleParameterAnnotations != null) {
          for (List<AnnotationNode> annotations : method.visibleParameterAnnotations) {
            writeAnnotations(annotations);
          }
        }
      }
    }
  }

  private void writePackage() {
    String name = type.getPackageName() + ".package-info";
    Class<?> info = type.getPackageName().isEmpty() ? null : ClassFile.load(type, name);
    if (info != null && !ClassOrigin.isBuiltIn(info)) {
      writeAnnotations(ClassFile.of(info).node.visibleAnnotations);
    }
  }

  private void writeSignature(@Nullable String signature) {
    if (signature != null) {
      out.sum.add(JvmNames.stable(signature));
      for (String name : JvmNames.classesIn(signature)) {
        out.reach(Kind.MEMBERS, name);
      }
    }
  }

  private void writeAnnotations(@Nullable List<? extends AnnotationNode> annotations) {
    writeValue(Bytecode.orEmpty(annotations));
  }

  private void writeValue(Object value) {
    if (value instanceof AnnotationNode annotation) {
      if (annotation instanceof TypeAnnotationNode onType) {
        out.sum.add(onType.typeRef).add(String.valueOf(onType.typePath));
      }
      writeSignature(annotation.desc);
      writeValue(Bytecode.orEmpty(annotation.values));
    } else if (value instanceof List<?> list) {
      out.sum.add(list.size());
      for (Object item : list) {
        writeValue(item);
      }
    } else if (value instanceof String[] constant) {
      out.constant(constant[0] + constant[1]);
    } else {
      out.constant(value);
    }
  }
}

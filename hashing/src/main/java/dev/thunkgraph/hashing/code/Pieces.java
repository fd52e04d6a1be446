package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.code.Target.Kind;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.RecordComponentNode;

/** Makes the {@link Piece} for each kind of {@link Target}. */
final class Pieces {
  private static final int NOT_VIRTUAL = Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE;

  private final ClassFile file;
  private final Class<?> type;
  private final PieceWriter out;

  private Pieces(ClassFile file, Kind kind) {
    this.file = file;
    this.type = file.type;
    this.out = new PieceWriter(kind == Kind.CALLER ? null : type);
  }

  static Piece of(Target target) {
    ClassFile file = ClassFile.of(target.type);
    Piece piece = file.pieces.get(target);
    if (piece == null) {
      piece = new Pieces(file, target.kind).make(target);
      file.pieces.put(target, piece);
    }
    return piece;
  }

  private Piece make(Target target) {
    out.sum.add(target.kind.name());
    out.type(type);
    String name = Names.simple(type.getName());
    return out.finish(
        switch (target.kind) {
          case TYPE -> {
            writeType();
            yield "class " + name;
          }
          case INSTANCE -> {
            writeOverrides();
            yield "overrides of " + name;
          }
          case MEMBERS -> {
            writeMembers();
            yield "members of " + name;
          }
          case METHOD, SETUP, CALLER -> writeMethod(target);
          case FIELD -> {
            FieldNode field = Objects.requireNonNull(file.field(target.name));
            out.sum
                .add(field.name)
                .add(field.access & (Opcodes.ACC_STATIC | Opcodes.ACC_TRANSIENT));
            yield "field " + Names.member(type, target.name);
          }
          case INITIALISER -> {
            file.initialiser().writeStatementsOn(target.name, out);
            yield "initialiser of " + Names.member(type, target.name);
          }
          case EFFECTS -> {
            file.initialiser().writeEffects(out);
            yield "static blocks of " + name;
          }
        });
  }

  private void writeType() {
    out.sum.add(file.node.access & (Opcodes.ACC_INTERFACE | Opcodes.ACC_ENUM | Opcodes.ACC_RECORD));
    if (file.node.superName != null) {
      out.type(file.node.superName);
    }
    for (String face : file.node.interfaces) {
      out.type(face);
    }
    out.edge(new Target(Kind.EFFECTS, type));
    if (type.isRecord() || type.isEnum() || type.isSealed()) {
      // An argument can be of this type, though the function never makes one.
      out.edge(new Target(Kind.MEMBERS, type));
    }
  }

  private String writeMethod(Target target) {
    MethodNode method = file.method(target.name, target.descriptor);
    if (method == null) {
      throw Loader.rewritten(type.getName());
    }
    if ((method.access & Opcodes.ACC_NATIVE) != 0) {
      throw new FingerprintException(
          "no bytecode can be read for the native method " + Names.member(type, method.name));
    }
    out.sum.add(PieceWriter.isNumbered(method) ? "" : method.name);
    out.sum.add(
        method.access
            & (NOT_VIRTUAL | Opcodes.ACC_ABSTRACT | Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED));
    out.descriptor(method.desc);
    Instructions.write(method, Arrays.asList(method.instructions.toArray()), out);
    List<String> parameters = new ArrayList<>();
    for (Type parameter : Type.getArgumentTypes(method.desc)) {
      parameters.add(parameter.getClassName());
    }
    return Names.method(type, method.name, parameters);
  }

  /** A call names the method that it resolves to, so only those declared twice can go unnamed. */
  private void writeOverrides() {
    Map<String, Integer> declarations = new HashMap<>();
    Map<String, List<Target>> bodies = new TreeMap<>();
    for (Class<?> at : ClassFile.hierarchy(type)) {
      if (Origin.isFixed(at)) {
        for (Method method : at.getDeclaredMethods()) {
          if (!Modifier.isStatic(method.getModifiers())
              && !Modifier.isPrivate(method.getModifiers())) {
            declarations.merge(
                method.getName() + Type.getMethodDescriptor(method), 1, Integer::sum);
          }
        }
        continue;
      }
      for (MethodNode method : ClassFile.of(at).node.methods) {
        if ((method.access & NOT_VIRTUAL) == 0 && !method.name.equals("<init>")) {
          String signature = method.name + method.desc;
          declarations.merge(signature, 1, Integer::sum);
          bodies.putIfAbsent(signature, new ArrayList<>());
          bodies.get(signature).add(new Target(Kind.METHOD, at, method.name, method.desc));
        }
      }
    }
    boolean isValue = ClassFile.isValue(type);
    for (Map.Entry<String, List<Target>> entry : bodies.entrySet()) {
      if (declarations.getOrDefault(entry.getKey(), 0) > 1
          || (isValue && isGetter(entry.getKey()))) {
        for (Target body : entry.getValue()) {
          out.edge(body);
        }
      }
    }
    if (type.isRecord()) {
      writeComponents();
    } else if (isValue) {
      // The JDK finds all constants from any one, and whoever is given one can read its fields.
      out.enumConstants(type.isEnum() ? file.node.name : file.node.superName);
    }
    out.edge(new Target(Kind.MEMBERS, type));
  }

  /** A value may go to another function, whose library calls its getters. */
  private static boolean isGetter(String signature) {
    return (signature.startsWith("get") || signature.startsWith("is")) && signature.contains("()");
  }

  /** Encoding a record calls its accessors, and decoding it calls its constructor. */
  private void writeComponents() {
    StringBuilder constructor = new StringBuilder("(");
    for (RecordComponentNode component : orEmpty(file.node.recordComponents)) {
      out.call(file.node.name, component.name, "()" + component.descriptor);
      constructor.append(component.descriptor);
    }
    out.call(file.node.name, "<init>", constructor + ")V");
  }

  private void writeMembers() {
    out.edge(new Target(Kind.INSTANCE, type));
    out.enumConstants(file.node.name);
    writeSignature(file.node.signature);
    writeAnnotations(file.node.visibleAnnotations);
    for (Class<?> parent : ClassFile.hierarchy(type)) {
      out.reach(Kind.MEMBERS, Type.getInternalName(parent));
    }
    for (String subclass : orEmpty(file.node.permittedSubclasses)) {
      out.reach(Kind.MEMBERS, subclass);
    }
    for (FieldNode field : file.node.fields) {
      if ((field.access & Opcodes.ACC_STATIC) == 0 || field.visibleAnnotations != null) {
        out.sum.add(field.name).add(field.access);
        writeSignature(field.signature == null ? field.desc : field.signature);
        writeAnnotations(field.visibleAnnotations);
      }
    }
    for (MethodNode method : file.node.methods) {
      boolean findable =
          (method.access & Opcodes.ACC_STATIC) == 0
              || method.visibleAnnotations != null
              || method.desc.endsWith(")L" + file.node.name + ";");
      if (findable && !PieceWriter.isNumbered(method)) {
        out.edge(new Target(Kind.METHOD, type, method.name, method.desc));
        writeSignature(method.signature == null ? method.desc : method.signature);
        writeAnnotations(method.visibleAnnotations);
        if (method.annotationDefault != null) {
          writeAnnotationValue(method.annotationDefault);
        }
        if (method.visibleParameterAnnotations != null) {
          for (List<AnnotationNode> annotations : method.visibleParameterAnnotations) {
            writeAnnotations(annotations);
          }
        }
      }
    }
  }

  private void writeSignature(@Nullable String signature) {
    if (signature != null) {
      out.sum.add(Names.stable(signature));
      for (String token : signature.split("[;<>:]", -1)) {
        int start = token.indexOf('L');
        if (start >= 0) {
          out.reach(Kind.MEMBERS, token.substring(start + 1));
        }
      }
    }
  }

  private void writeAnnotations(@Nullable List<AnnotationNode> annotations) {
    writeAnnotationValue(orEmpty(annotations));
  }

  private void writeAnnotationValue(Object value) {
    if (value instanceof AnnotationNode annotation) {
      writeSignature(annotation.desc);
      writeAnnotationValue(orEmpty(annotation.values));
    } else if (value instanceof List<?> list) {
      out.sum.add(list.size());
      list.forEach(this::writeAnnotationValue);
    } else if (value instanceof String[] constant) {
      out.sum.add(constant[0]).add(constant[1]);
    } else {
      out.constant(value);
    }
  }

  private static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }
}

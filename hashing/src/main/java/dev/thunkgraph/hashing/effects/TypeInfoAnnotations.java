package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.Bytecode;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds the members of a class whose values Jackson makes from a class name in the data. */
public final class TypeInfoAnnotations {
  private TypeInfoAnnotations() {}

  /** The classes in the types of those members, but for the containers around them. */
  public static List<String> typesIn(ClassNode type) {
    List<String> names = new ArrayList<>();
    for (FieldNode field : type.fields) {
      if (namesClass(field.visibleAnnotations)) {
        names.addAll(JvmNames.classesIn(field.signature != null ? field.signature : field.desc));
      }
    }
    for (MethodNode method : type.methods) {
      boolean isMarked = namesClass(method.visibleAnnotations);
      for (int i = 0;
          method.visibleParameterAnnotations != null
              && i < method.visibleParameterAnnotations.length;
          i++) {
        isMarked |= namesClass(method.visibleParameterAnnotations[i]);
      }
      if (isMarked) {
        names.addAll(JvmNames.classesIn(method.signature != null ? method.signature : method.desc));
      }
    }
    names.removeIf(
        name ->
            name.matches("java/lang/String|java/util/(\\w*(List|Set|Map)|Collection|Optional)"));
    return names;
  }

  private static boolean namesClass(@Nullable List<AnnotationNode> annotations) {
    for (AnnotationNode annotation : Bytecode.orEmpty(annotations)) {
      for (Object value : Bytecode.orEmpty(annotation.values)) {
        if (value instanceof String[] constant
            && KnownLibraries.letsDataNameTypes(constant[0] + constant[1])) {
          return true;
        }
      }
    }
    return false;
  }
}

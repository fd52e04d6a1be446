package dev.thunkgraph.reactors.json;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the Java classes, methods and fields that a program names. */
final class JavaNames {
  private static final Map<String, Class<?>> SHORT =
      Map.ofEntries(
          Map.entry("void", Boolean.class),
          Map.entry("boolean", Boolean.class),
          Map.entry("byte", Byte.class),
          Map.entry("short", Short.class),
          Map.entry("char", Character.class),
          Map.entry("int", Integer.class),
          Map.entry("long", Long.class),
          Map.entry("float", Float.class),
          Map.entry("double", Double.class),
          Map.entry("String", String.class),
          Map.entry("Object", Object.class),
          Map.entry("time", Duration.class));

  private static final int MOST_DIMENSIONS = 100;

  private final ClassLoader loader;
  private final Map<String, Method> methods = new HashMap<>();

  JavaNames(ClassLoader loader) {
    this.loader = loader;
  }

  @SuppressWarnings("unchecked")
  Class<Object> type(LocatedJson name) {
    return (Class<Object>) type(name.text(), name);
  }

  private Class<?> type(String name, LocatedJson place) {
    int end = name.length();
    while (name.startsWith("[]", end - 2)) {
      end -= 2;
    }
    int dimensions = (name.length() - end) / 2;
    if (dimensions > MOST_DIMENSIONS) {
      throw place.error("an array may have at most " + MOST_DIMENSIONS + " dimensions");
    }
    Class<?> known = SHORT.get(name.substring(0, end));

    Class<?> type = known != null ? known : load(name.substring(0, end), place);
    if (known != null && dimensions > 0) {
      type = MethodType.methodType(type).unwrap().returnType();
    }
    for (int i = 0; i < dimensions; i++) {
      type = type.arrayType();
    }
    return type;
  }

  private Class<?> load(String name, LocatedJson place) {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException e) {
      throw place.error(
          "the Java class " + name + " is not on the class path; a nested one is Outer$Inner");
    } catch (LinkageError e) {
      throw place.error("the Java class " + name + " cannot be loaded: " + e);
    }
  }

  /** The one method that {@code package.Class#name} stands for. */
  Method method(LocatedJson name) {
    return methods.computeIfAbsent(name.text(), first -> findMethod(name));
  }

  private Method findMethod(LocatedJson name) {
    Class<?> owner = ownerOf(name);
    String member = memberOf(name);
    List<Method> found = new ArrayList<>();
    try {
      for (Method method : owner.getDeclaredMethods()) {
        if (method.getName().equals(member) && !method.isSynthetic()) {
          found.add(method);
        }
      }
    } catch (LinkageError e) {
      throw name.error("the Java class " + owner.getName() + " cannot be loaded: " + e);
    }
    if (found.size() != 1) {
      String count = found.isEmpty() ? " has no method " : " has more than one method ";
      throw name.error(owner.getName() + count + member);
    }
    return found.get(0);
  }

  /** What the static field {@code package.Class#NAME} holds. */
  Object constant(LocatedJson name) {
    try {
      Field field = ownerOf(name).getDeclaredField(memberOf(name));
      field.trySetAccessible();
      Object value = Modifier.isStatic(field.getModifiers()) ? field.get(null) : null;
      if (value == null) {
        throw name.error(name.text() + " must be a static field with a value");
      }
      return value;
    } catch (ReflectiveOperationException | LinkageError e) {
      throw name.error(name.text() + " cannot be read: " + e);
    }
  }

  private Class<?> ownerOf(LocatedJson name) {
    int hash = name.text().indexOf('#');
    if (hash < 0) {
      throw name.error("'" + name.text() + "' must have the form package.Class#member");
    }
    return load(name.text().substring(0, hash), name);
  }

  private static String memberOf(LocatedJson name) {
    return name.text().substring(name.text().indexOf('#') + 1);
  }
}

package dev.thunkgraph.hashing.adapters;

import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.adapters.Adapter.Kind;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Converts a node of Jackson's JSON trees: an object to a map, an array to a list, and a leaf to
 * the scalar that it holds. It uses reflection, since Jackson is no dependency.
 */
final class JacksonAdapter {
  static final String NODE = "com.fasterxml.jackson.databind.JsonNode";
  private static final String PACKAGE = "com.fasterxml.jackson.databind.node.";

  /** By the class of a leaf, the method that gives its scalar. */
  private final Map<Class<?>, Method> readers = new HashMap<>();

  /** By the class of a scalar, the method that makes its leaf. */
  private final Map<Class<?>, Method> makers = new HashMap<>();

  private final Class<?> node;
  private final Class<?> objectNode;
  private final Class<?> arrayNode;
  private final Object factory;
  private final Object nullNode;
  private final Object missingNode;
  private final Method fields;
  private final Method set;
  private final Method add;

  private JacksonAdapter(Class<?> node) throws ReflectiveOperationException {
    this.node = node;
    objectNode = load("ObjectNode");
    arrayNode = load("ArrayNode");
    factory = load("JsonNodeFactory").getField("instance").get(null);
    nullNode = load("NullNode").getMethod("getInstance").invoke(null);
    missingNode = load("MissingNode").getMethod("getInstance").invoke(null);
    fields = node.getMethod("fields");
    set = objectNode.getMethod("set", String.class, node);
    add = arrayNode.getMethod("add", node);
    addLeaf("Text", "text", String.class);
    addLeaf("Boolean", "boolean", boolean.class);
    addLeaf("Short", "short", short.class);
    addLeaf("Int", "int", int.class);
    addLeaf("Long", "long", long.class);
    addLeaf("Float", "float", float.class);
    addLeaf("Double", "double", double.class);
    addLeaf("BigInteger", "bigInteger", BigInteger.class);
    addLeaf("Decimal", "decimal", BigDecimal.class);
    addLeaf("Binary", "binary", byte[].class);
  }

  static Adapter of(Class<?> node) throws ReflectiveOperationException {
    JacksonAdapter adapter = new JacksonAdapter(node);
    return Adapter.of(node, Kind.MUTABLE, adapter::toValue, adapter::toNode);
  }

  private Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(PACKAGE + name, true, node.getClassLoader());
  }

  private void addLeaf(String kind, String reader, Class<?> scalar)
      throws ReflectiveOperationException {
    Class<?> leaf = load(kind + "Node");
    readers.put(leaf, node.getMethod(reader + "Value"));
    makers.put(
        MethodType.methodType(scalar).wrap().returnType(), leaf.getMethod("valueOf", scalar));
  }

  private Object toValue(Object tree) throws ReflectiveOperationException {
    if (tree.getClass() == objectNode) {
      Map<Object, Object> children = new LinkedHashMap<>();
      for (Iterator<?> all = (Iterator<?>) fields.invoke(tree); all.hasNext(); ) {
        Map.Entry<?, ?> field = (Map.Entry<?, ?>) all.next();
        children.put(field.getKey(), scalarOf(field.getValue()));
      }
      return children;
    }
    if (tree.getClass() == arrayNode) {
      List<Object> children = new ArrayList<>();
      for (Object child : (Iterable<?>) tree) {
        children.add(scalarOf(child));
      }
      return children;
    }
    return scalarOf(tree);
  }

  /** An object or array stays as it is, for the encoder to come back with. */
  @SuppressWarnings("NullAway") // Null is a value.
  private Object scalarOf(Object tree) throws ReflectiveOperationException {
    Class<?> type = tree.getClass();
    Method reader = readers.get(type);
    if (reader != null) {
      return reader.invoke(tree);
    }
    if (type == objectNode || type == arrayNode) {
      return tree;
    }
    if (type == nullNode.getClass() || type == missingNode.getClass()) {
      return type == nullNode.getClass() ? null : Optional.empty();
    }
    throw new UnencodableException(
        type.getName() + " is not a value: convert it to plain JSON nodes");
  }

  private Object toNode(@Nullable Object value) throws ReflectiveOperationException {
    if (value == null || value instanceof Optional) {
      return value == null ? nullNode : missingNode;
    }
    if (value instanceof Map<?, ?> children) {
      Object tree = objectNode.getConstructor(factory.getClass()).newInstance(factory);
      for (Map.Entry<?, ?> child : children.entrySet()) {
        set.invoke(tree, child.getKey(), toNode(child.getValue()));
      }
      return tree;
    }
    if (value instanceof List<?> children) {
      Object tree = arrayNode.getConstructor(factory.getClass()).newInstance(factory);
      for (Object child : children) {
        add.invoke(tree, toNode(child));
      }
      return tree;
    }
    Method maker = makers.get(value.getClass());
    return maker != null ? maker.invoke(null, value) : node.cast(value);
  }
}

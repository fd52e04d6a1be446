package example;

import com.github.javaparser.Range;
import com.github.javaparser.ast.AllFieldsConstructor;
import com.github.javaparser.ast.Node;
import com.github.javaparser.ast.NodeList;
import com.github.javaparser.ast.comments.Comment;
import com.github.javaparser.metamodel.BaseNodeMetaModel;
import com.github.javaparser.metamodel.JavaParserMetaModel;
import com.github.javaparser.metamodel.PropertyMetaModel;
import dev.thunkgraph.hashing.Codec;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Makes values of JavaParser's trees, whose nodes point to their parents. A tree keeps its nodes,
 * their positions and its comments. It loses its tokens, and a node that is held twice becomes two.
 */
final class SyntaxCodec implements Codec<Node, List<Object>> {
  /** A class of nodes, with the fields that its constructor takes. */
  private record Kind(Constructor<?> constructor, List<Field> fields) {}

  private final Map<String, Kind> kinds = new HashMap<>();

  SyntaxCodec() throws NoSuchFieldException {
    for (BaseNodeMetaModel model : JavaParserMetaModel.getNodeMetaModels()) {
      for (Constructor<?> constructor : model.getType().getConstructors()) {
        if (constructor.isAnnotationPresent(AllFieldsConstructor.class)) {
          List<Field> fields = new ArrayList<>();
          for (PropertyMetaModel parameter : model.getConstructorParameters()) {
            fields.add(fieldOf(model.getType(), parameter.getName()));
          }
          kinds.put(model.getTypeName(), new Kind(constructor, fields));
        }
      }
    }
  }

  private static Field fieldOf(Class<?> type, String name) throws NoSuchFieldException {
    if (type != Node.class
        && Arrays.stream(type.getDeclaredFields())
            .noneMatch(field -> field.getName().equals(name))) {
      return fieldOf(type.getSuperclass(), name);
    }
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  @Override
  public Class<Node> type() {
    return Node.class;
  }

  /**
   * The tree in prefix order. A node is its kind, its range, its fields, its comment and its other
   * comments. A list is its length and its items.
   */
  @Override
  public List<Object> encode(Node root) {
    List<Object> items = new ArrayList<>();
    write(root, items);
    return items;
  }

  private void write(Node node, List<Object> out) {
    if (node == null) {
      out.add(null);
      return;
    }
    String kind = node.getMetaModel().getTypeName();
    Range range = node.getRange().orElse(null);
    out.add(kind);
    out.add(range != null);
    if (range != null) {
      out.addAll(List.of(range.begin.line, range.begin.column, range.end.line, range.end.column));
    }
    for (Field field : kinds.get(kind).fields) {
      Object value = read(field, node);
      if (field.getType() == NodeList.class) {
        writeAll((NodeList<?>) value, out);
      } else if (Node.class.isAssignableFrom(field.getType())) {
        write((Node) value, out);
      } else {
        out.add(value);
      }
    }
    write(node.getComment().orElse(null), out);
    writeAll(node.getOrphanComments(), out);
  }

  private void writeAll(List<? extends Node> nodes, List<Object> out) {
    out.add(nodes == null ? null : nodes.size());
    if (nodes != null) {
      nodes.forEach(node -> write(node, out));
    }
  }

  private static Object read(Field field, Node node) {
    try {
      return field.get(node);
    } catch (IllegalAccessException e) {
      throw new LinkageError("the field was made accessible", e);
    }
  }

  @Override
  public Node decode(List<Object> items) {
    return readNode(items.iterator());
  }

  private Node readNode(Iterator<Object> in) {
    Kind kind = kinds.get((String) in.next());
    if (kind == null) {
      return null;
    }
    Range range =
        (Boolean) in.next()
            ? Range.range((int) in.next(), (int) in.next(), (int) in.next(), (int) in.next())
            : null;
    Object[] arguments = new Object[kind.fields.size()];
    for (int i = 0; i < arguments.length; i++) {
      Class<?> type = kind.fields.get(i).getType();
      arguments[i] =
          type == NodeList.class
              ? readAll(in)
              : Node.class.isAssignableFrom(type) ? readNode(in) : in.next();
    }
    try {
      Node node = (Node) kind.constructor.newInstance(arguments);
      node.setRange(range);
      node.setComment((Comment) readNode(in));
      readAll(in).forEach(comment -> node.addOrphanComment((Comment) comment));
      return node;
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("cannot make a " + kind.constructor.getName(), e);
    }
  }

  private NodeList<Node> readAll(Iterator<Object> in) {
    Integer size = (Integer) in.next();
    NodeList<Node> nodes = size == null ? null : new NodeList<>();
    while (nodes != null && nodes.size() < size) {
      nodes.add(readNode(in));
    }
    return nodes;
  }
}

package dev.thunkgraph.graph.asking;

import dev.thunkgraph.graph.collections.HashIndex;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.sources.SourceRead;
import dev.thunkgraph.graph.tasks.TaskRunner;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The questions of a graph, with who asked each and what each has read of the latest source tree. A
 * new tree is compared with that one, and only the questions above a changed path lose their
 * answers. So the work after an edit follows the change, and not the width of the graph.
 *
 * <p>The index moves to a new tree at most once for each root, and only while no question is being
 * worked on. A question about any other tree goes by its traces alone.
 */
public final class QuestionIndex {
  private static final int KEPT_TRACES = 16;
  private static final int FEWEST_PATHS = 1 << 10;

  /** The key of a question about another tree than the latest. */
  private record Elsewhere(Question question, Value tree) {}

  /** How a tree differs from the latest. Tasks work that out, once. */
  static final class Comparison {
    private final @Nullable Value from;
    private final Value to;
    private final int limit;
    private boolean hasRun;

    /** Null if anything may have changed. */
    private @Nullable List<String> changed;

    private Comparison(@Nullable Value from, Value to, int limit) {
      this.from = from;
      this.to = to;
      this.limit = limit;
    }

    synchronized void run(TaskRunner runner) {
      if (!hasRun && from != null) {
        changed = runner.sources().changes((Tree) from.get(), (Tree) to.get(), limit);
      }
      hasRun = true;
    }
  }

  private final HashIndex<Value, Question> table =
      new HashIndex<>() {
        @Override
        public boolean matches(Question question, Value key) {
          return question.identity.equals(sought)
              && key.isSameAs(Objects.requireNonNull(question.key));
        }
      };

  /** The identity of the question that the table is being searched for. */
  private @Nullable Hash sought;

  private Map<String, Dependants> readers = new HashMap<>();
  private int sweepAt = FEWEST_PATHS;

  /** The questions whose answers may rest on anything in the tree. */
  private final Dependants wholeTree = new Dependants();

  private @Nullable Value tree;
  private @Nullable Comparison comparison;
  private boolean mayMove;
  private int unfinished;

  public static @Nullable Question questionOf(@Nullable Object key) {
    return key instanceof Question question
        ? question
        : key instanceof Elsewhere elsewhere ? elsewhere.question : null;
  }

  /** The tree of a node that has the key of a question. */
  public Value treeOf(GraphNode node) {
    return node.key instanceof Elsewhere elsewhere ? elsewhere.tree : Objects.requireNonNull(tree);
  }

  /** The key that a computation of this question has. */
  Object keyOf(Hash identity, Value key, Value source) {
    return keyOf(find(identity, key), source.equals(tree) ? source : unheld(source));
  }

  /** As {@link #keyOf}, and notes that the asker's answer is made from it. */
  public Object ask(GraphNode asker, Hash identity, Value key, Value source) {
    Question question = find(identity, key);
    if (asker.key instanceof Question dependant) {
      question.addDependant(dependant);
      return question;
    }
    return keyOf(question, source);
  }

  private Object keyOf(Question question, Value source) {
    return source.equals(tree) ? question : new Elsewhere(question, source);
  }

  private Question find(Hash identity, Value key) {
    long hash = hashOf(identity, key);
    sought = identity;
    Question question = table.find(hash, key);
    if (question == null) {
      question = new Question(identity, key);
      table.add(hash, question);
    }
    return question;
  }

  private static long hashOf(Hash identity, Value key) {
    return HashIndex.hashOf(identity.word0(), key.quickHash(), 0);
  }

  /** The store keeps a tree for as long as the object that it gave for it can be reached. */
  private static Value unheld(Value source) {
    return Value.of(new Tree(((Tree) source.get()).hash()));
  }

  // Tracking the computations of questions.

  public void onClaimed(Object key) {
    Question question = questionOf(key);
    if (question != null) {
      question.computations++;
      unfinished++;
    }
  }

  /**
   * Keeps the trace of a node that is about to be done.
   *
   * @param replaced the earlier trace that it repeats
   * @param hasAsked whether its questions were put, so that each knows who asked it
   */
  public void record(
      GraphNode node, KeptTrace trace, @Nullable KeptTrace replaced, boolean hasAsked) {
    Question question = Objects.requireNonNull(questionOf(node.key));
    trace.older = question.newest;
    question.newest = trace;
    int count = 1;
    for (KeptTrace at = trace; at.older != null; ) {
      if (at.older == replaced || ++count > KEPT_TRACES) {
        at.older = at.older.older;
      } else {
        at = at.older;
      }
    }
    if (node.key == question) {
      node.set(GraphNode.INDEXED, true);
      for (int i = 0; hasAsked && i < trace.stepCount(); i++) {
        if (trace.step(i) instanceof SourceRead reading) {
          addReader(reading.footprint, question);
        }
      }
      if (!hasAsked && trace.footprint != null) {
        addReader(trace.footprint, question);
      }
    }
  }

  private void addReader(String path, Question question) {
    if (readers.size() >= sweepAt) {
      readers.values().removeIf(Dependants::hasNoDependant);
      sweepAt = Math.max(FEWEST_PATHS, 4 * readers.size());
    }
    readers.computeIfAbsent(path, first -> new Dependants()).addDependant(question);
  }

  /** Returns the node's trace, if it is of a question and has one. */
  public @Nullable KeptTrace onFinished(GraphNode node) {
    Question question = questionOf(node.key);
    if (question == null) {
      return null;
    }
    unfinished--;
    if (question.node == node && !(node.is(GraphNode.INDEXED) && node.basis().isStorable())) {
      wholeTree.addDependant(question);
    }
    return question.newest != null && question.newest.node == node ? question.newest : null;
  }

  public void onReleased(GraphNode node, Object key) {
    Question question = questionOf(key);
    if (question == null) {
      return;
    }
    if (question.node == node) {
      question.node = null;
    }
    if (question.newest != null && question.newest.node == node) {
      question.newest = question.newest.older;
    }
    for (KeptTrace at = question.newest; at != null && at.older != null; at = at.older) {
      at.older = at.older.node == node ? at.older.older : at.older;
    }
    if (--question.computations == 0) {
      table.remove(hashOf(question.identity, Objects.requireNonNull(question.key)), question);
      question.key = null;
      // No change will reach them through this one any more.
      question.takeDependants(wholeTree::addDependant);
    }
  }

  // Moving to another tree.

  public void onRootAdded() {
    mayMove = true;
  }

  /**
   * The comparison that a task must run before the index can move to this tree; null if the index
   * stays where it is.
   */
  @Nullable Comparison compareWith(Value source) {
    if (!mayMove || unfinished > 0 || source.equals(tree)) {
      return null;
    }
    if (comparison == null || !comparison.to.equals(source)) {
      comparison = new Comparison(tree, unheld(source), FEWEST_PATHS + 4 * table.size());
    }
    return comparison;
  }

  @SuppressWarnings("ReferenceEquality") // The very tree that it was compared with.
  void moveIfFree(Comparison done) {
    if (!mayMove || unfinished > 0 || done.from != tree) {
      return;
    }
    ArrayDeque<Question> stale = new ArrayDeque<>();
    wholeTree.takeDependants(stale::add);
    if (done.changed == null) {
      readers.values().forEach(each -> each.takeDependants(stale::add));
      readers = new HashMap<>();
    } else {
      for (String path : done.changed) {
        Dependants each = readers.remove(path);
        if (each != null) {
          each.takeDependants(stale::add);
        }
      }
    }
    for (Question question = stale.poll(); question != null; question = stale.poll()) {
      if (question.node != null) {
        question.node.set(GraphNode.OUTDATED, true);
      }
      question.node = null;
      question.takeDependants(stale::add);
    }
    tree = done.to;
    comparison = null;
    mayMove = false;
  }
}

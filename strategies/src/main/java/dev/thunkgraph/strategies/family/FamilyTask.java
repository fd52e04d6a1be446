package dev.thunkgraph.strategies.family;

/** The work of a task family for one key. */
public interface FamilyTask<K> {
  void run(K key) throws Exception;
}

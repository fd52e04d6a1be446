package dev.thunkgraph.reactors.lf.object;

import dev.thunkgraph.hashing.identity.Fingerprints;
import dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder;
import dev.thunkgraph.store.threads.Threads;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * The class loader for the generated classes in an {@link ObjectFile}. It also serves their bytes
 * as resources, which fingerprinting needs.
 */
public final class ObjectLoader extends ClassLoader {
  /** With fewer entries, loading takes less time than starting a thread. */
  private static final int WORTH_A_THREAD = 32;

  static {
    registerAsParallelCapable();
  }

  private final ObjectFile object;
  private boolean hasLoadedAhead;

  public ObjectLoader(ObjectFile object, ClassLoader parent) {
    super(parent);
    this.object = object;
    Fingerprints.addLoader(this, object.entries);
  }

  /**
   * Starts a thread that loads and verifies the classes, while the caller reads the program's
   * declarations.
   */
  public synchronized void loadAhead() {
    if (!hasLoadedAhead && object.entries.size() >= WORTH_A_THREAD) {
      hasLoadedAhead = true;
      Threads.start("classes", this::loadAll);
    }
  }

  private void loadAll() {
    try {
      for (String name : object.classes().keySet()) {
        // This links a class, and runs none of its code.
        var unused = loadClass(JavaSourceBuilder.PACKAGE + "." + name).getDeclaredMethods();
      }
    } catch (ClassNotFoundException | LinkageError e) {
      // The code that needs that class will meet the same error, and can report its position.
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    // Asking the parent first would search every jar for each generated class.
    byte[] bytes = object.entries.get(name.replace('.', '/') + ObjectFile.SUFFIX);
    if (bytes == null) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
    }
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    byte[] bytes = object.entries.get(name);
    return bytes != null ? new ByteArrayInputStream(bytes) : super.getResourceAsStream(name);
  }
}

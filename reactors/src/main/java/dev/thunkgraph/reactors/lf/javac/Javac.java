package dev.thunkgraph.reactors.lf.javac;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.state.Composite;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.strategies.Engine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.tools.Diagnostic;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * One in-memory run of the JDK's compiler, inside an operator. Sources are strings, and class files
 * are read from and written to trees in the store.
 */
public final class Javac implements AutoCloseable {
  /**
   * All that the compiler may see.
   *
   * @param needs the class files of preambles
   * @param classPath the user's jars and folders, in the order of their names
   */
  public record Job(String name, String source, List<Tree> needs, Tree classPath) {}

  /**
   * A compile error, at an offset in the source or at -1. It is part of a thunk's result, so it is
   * stored.
   */
  record Problem(int offset, String code, String message) {}

  /** Some calls to the compiler. */
  interface Steps {
    void run() throws IOException;
  }

  /**
   * String concatenation is inlined, since linking it at run time would slow each start of a
   * program.
   */
  private static final List<String> OPTIONS =
      List.of(
          "-proc:none",
          "-nowarn",
          "-Xlint:none",
          "-g:source,lines",
          "-Xmaxerrs",
          "20",
          "-XDstringConcat=inline");

  /**
   * File managers to reuse. They have indexed the JDK and our own jars, which takes longer than
   * compiling a body.
   */
  private static final Queue<StandardJavaFileManager> IDLE = new ConcurrentLinkedQueue<>();

  final JavacTask task;
  final List<Problem> problems = new ArrayList<>();
  private final Content content = Content.current();
  private final Map<String, Map<String, TreeEntry>> classesByJob = new HashMap<>();

  /** The first job. All jobs have the same preambles and class path. */
  private final Job job;

  private final StandardJavaFileManager files;
  private final boolean isReusable;

  /** The jobs differ only in their names and sources. */
  Javac(List<Job> jobs) throws IOException {
    this.job = jobs.get(0);
    JavaCompiler compiler = requireNonNull(ToolProvider.getSystemJavaCompiler());
    isReusable = content.list(job.classPath).isEmpty();
    StandardJavaFileManager idle = isReusable ? IDLE.poll() : null;
    files = idle != null ? idle : compiler.getStandardFileManager(null, Locale.ROOT, UTF_8);
    if (idle == null) {
      files.setLocationFromPaths(StandardLocation.CLASS_PATH, classPath());
      files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of());
    }
    task =
        (JavacTask)
            compiler.getTask(
                Writer.nullWriter(),
                new InMemory(files),
                this::note,
                OPTIONS,
                null,
                jobs.stream().map(JobSource::new).toList());
  }

  private static URI uriOf(String file) {
    return URI.create("memory:/" + file);
  }

  private List<Path> classPath() throws IOException {
    Set<Path> entries = new LinkedHashSet<>();
    for (Class<?> type : List.of(Program.class, Engine.class, Thunk.class, Composite.class)) {
      entries.add(CompilerVersion.locationOf(type));
    }
    Path folder = content.scratch().resolve("class-path-" + job.classPath.hash());
    synchronized (Javac.class) {
      if (!Files.exists(folder)) {
        // The move is atomic: a half-written folder would cause compile errors, and those are
        // stored.
        Path draft = Files.createTempDirectory(content.scratch(), "draft").resolve("class-path");
        content.checkout(job.classPath, draft);
        Files.move(draft, folder);
      }
    }
    content.list(job.classPath).keySet().forEach(name -> entries.add(folder.resolve(name)));
    return List.copyOf(entries);
  }

  private void note(Diagnostic<?> diagnostic) {
    if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
      problems.add(
          new Problem(
              (int) diagnostic.getPosition(),
              diagnostic.getCode(),
              diagnostic.getMessage(Locale.ROOT)));
    }
  }

  CompilationUnitTree parse() throws IOException {
    return task.parse().iterator().next();
  }

  /**
   * Runs steps unless there is an error already, and unwraps the exceptions that the compiler has
   * wrapped.
   */
  void attempt(Steps steps) throws IOException {
    try {
      if (problems.isEmpty()) {
        steps.run();
      }
    } catch (RuntimeException | StackOverflowError thrown) {
      for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
        if (cause instanceof MissingContentException missing) {
          throw missing;
        }
        if (cause instanceof StackOverflowError) {
          problems.add(new Problem(-1, "", "this Java nests too deep for the compiler"));
          return;
        }
      }
      if (problems.isEmpty()) {
        throw thrown;
      }
    }
  }

  /** The class files that a job has produced, by their names in their package. */
  Tree classesOf(Job one) {
    return classesOf(List.of(one));
  }

  Tree classesOf(List<Job> some) {
    Map<String, TreeEntry> classes = new HashMap<>();
    some.forEach(one -> classes.putAll(classesByJob.getOrDefault(one.name, Map.of())));
    return content.putTree(classes);
  }

  @Override
  public void close() throws IOException {
    // An interrupt closes any jar that is being read.
    if (isReusable && !Thread.currentThread().isInterrupted()) {
      IDLE.add(files);
    } else {
      files.close();
    }
  }

  private static final class JobSource extends SimpleJavaFileObject {
    final Job job;

    JobSource(Job job) {
      super(uriOf(job.name + ".java"), Kind.SOURCE);
      this.job = job;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return job.source;
    }
  }

  private final class ClassFile extends SimpleJavaFileObject {
    final String name;
    private final Blob bytes;

    ClassFile(String name, Blob bytes) {
      super(uriOf("class"), Kind.CLASS);
      this.name = name;
      this.bytes = bytes;
    }

    @Override
    public InputStream openInputStream() {
      return content.open(bytes);
    }
  }

  private final class Output extends SimpleJavaFileObject {
    private final String name;
    private final Map<String, TreeEntry> classes;

    Output(String name, Job from) {
      super(uriOf("class"), Kind.CLASS);
      this.name = name;
      this.classes = classesByJob.computeIfAbsent(from.name, unused -> new HashMap<>());
    }

    @Override
    public OutputStream openOutputStream() {
      return new ByteArrayOutputStream() {
        @Override
        public void close() {
          classes.put(name, new TreeEntry.File(content.put(toByteArray()), false));
        }
      };
    }
  }

  private final class InMemory extends ForwardingJavaFileManager<JavaFileManager> {
    InMemory(JavaFileManager files) {
      super(files);
    }

    @Override
    public Iterable<JavaFileObject> list(
        Location location, String packageName, Set<JavaFileObject.Kind> kinds, boolean recurse)
        throws IOException {
      if (location != StandardLocation.CLASS_PATH
          || !packageName.equals(JavaSourceBuilder.PACKAGE)) {
        return super.list(location, packageName, kinds, recurse);
      }
      List<JavaFileObject> found = new ArrayList<>();
      for (Tree tree : job.needs) {
        content.files(tree).forEach((name, bytes) -> found.add(new ClassFile(name, bytes)));
      }
      return found;
    }

    @Override
    public String inferBinaryName(Location location, JavaFileObject file) {
      return file instanceof ClassFile ours
          ? JavaSourceBuilder.PACKAGE + "." + ours.name
          : super.inferBinaryName(location, file);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
        Location location, String className, JavaFileObject.Kind kind, FileObject sibling) {
      return new Output(
          className.substring(JavaSourceBuilder.PACKAGE.length() + 1), ((JobSource) sibling).job);
    }
  }
}

package dev.thunkgraph.reactors.lf;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.javac.BodyBatches;
import dev.thunkgraph.reactors.lf.javac.BodyCompiler;
import dev.thunkgraph.reactors.lf.javac.CompilerVersion;
import dev.thunkgraph.reactors.lf.javac.JavaToolchain;
import dev.thunkgraph.reactors.lf.javac.Javac;
import dev.thunkgraph.reactors.lf.javac.JavacJobs;
import dev.thunkgraph.reactors.lf.javac.PreambleCompiler;
import dev.thunkgraph.reactors.lf.javac.TypeResolver;
import dev.thunkgraph.reactors.lf.lower.ObjectLinker;
import dev.thunkgraph.reactors.lf.object.ObjectFile;
import dev.thunkgraph.reactors.lf.resolve.SourceFile;
import dev.thunkgraph.reactors.lf.syntax.SourceParser;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import dev.thunkgraph.reactors.lf.syntax.Syntax;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The thunks that compile one {@code .lf} program: one for each file that lists its imports, and
 * one that compiles and links the whole.
 */
final class CompileThunks {
  record Request(String root, Map<String, SourceFile> files, Tree classPath) {}

  /**
   * A compiled program.
   *
   * @param object a packed {@link ObjectFile}, which lacks only the causality interfaces
   */
  record Result(Blob object, int classes, int bodies, int distinctBodies, List<String> notes) {}

  /**
   * A cache of parsed files, since an asking operator starts again each time that it has had to
   * wait.
   */
  @NotInput private final Map<String, Syntax.File> parsed = new ConcurrentHashMap<>();

  @NotInput private @Nullable BodyBatches batches;

  Thunk<List<SourceText>> imports(String file, Blob source) {
    Operator2<String, Blob, List<SourceText>> imports =
        Operator.of(
            "find imports",
            (String name, Blob blob) ->
                parse(name, blob).imports().stream().map(Syntax.Import::path).toList());
    return imports
        .version(CompilerVersion.CURRENT)
        .auxiliary()
        .call(file, source)
        .named("imports of " + file);
  }

  Thunk<Result> program(Request request) {
    Asking<Request, Result> compile = Operator.asking("compile program", this::compile);
    return compile
        .version(CompilerVersion.CURRENT)
        .auxiliary()
        .call(request.classPath, request)
        .named("compile " + request.root);
  }

  /** Forces a thunk. A {@link ProgramException} is thrown unwrapped. */
  static <T> T force(Engine engine, Thunk<T> thunk) {
    try {
      return engine.force(thunk);
    } catch (ComputationException e) {
      throw e.getCause() instanceof ProgramException mistake ? mistake : e;
    }
  }

  private Syntax.File parse(String file, Blob source) {
    return parsed.computeIfAbsent(
        file, name -> SourceParser.parse(name, Content.current().read(source)));
  }

  private Result compile(Context context, Request request) {
    if (ModuleLayer.boot().findModule("jdk.compiler").isEmpty()) {
      throw new ProgramException(
          "a .lf file needs a JDK, and this Java has no compiler: set JAVA_HOME to one, or run an object");
    }
    Content content = Content.current();
    ObjectLinker.Linked linked =
        ObjectLinker.link(
            request.root,
            request.files,
            request.classPath,
            file -> parse(file, requireNonNull(request.files.get(file)).blob()),
            new JavaToolchain(new Thunks(context, batches()), content, request.classPath));
    ObjectFile object = linked.object();
    object.entries.put(
        ObjectFile.PREPARSED, ProgramFile.preparse(request.root, object.get(ObjectFile.PROGRAM)));
    return new Result(
        content.put(object.pack()),
        linked.classes(),
        linked.bodies(),
        linked.distinctBodies(),
        linked.notes());
  }

  /** Created lazily, so that a program that is in the store loads no class of the compiler. */
  private synchronized BodyBatches batches() {
    if (batches == null) {
      batches = new BodyBatches();
    }
    return batches;
  }

  private record Thunks(Context context, BodyBatches batches) implements JavacJobs {
    @Override
    public PreambleCompiler.Result preamble(Javac.Job job, boolean isInReactor) {
      return context.get(PreambleCompiler.OPERATOR.call(job, isInReactor).named(job.name()));
    }

    @Override
    public List<TypeResolver.Result> types(List<Javac.Job> jobs) {
      return context.getAll(
          jobs.stream().map(job -> TypeResolver.OPERATOR.call(job).named(job.name())).toList());
    }

    @Override
    public List<BodyCompiler.Result> bodies(List<Javac.Job> jobs) {
      return context.getAll(jobs.stream().map(batches::thunkOf).toList());
    }
  }
}

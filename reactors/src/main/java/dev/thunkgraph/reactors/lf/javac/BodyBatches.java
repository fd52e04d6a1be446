package dev.thunkgraph.reactors.lf.javac;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The thunks that compile the bodies of one program, in batches. Each body has its own thunk, so an
 * edit recompiles that body alone. But starting the compiler costs far more than a body does, so
 * after a few cache misses a thunk also compiles bodies that have not been asked for yet, and keeps
 * their results here.
 */
public final class BodyBatches {
  private static final int LARGEST = 128;

  @NotInput
  private final Operator1<Javac.Job, BodyCompiler.Result> operator =
      Operator.of("compile body", this::compile).version(CompilerVersion.CURRENT);

  /** The bodies that are in no batch: by the preambles that they see, and then by name. */
  @NotInput private final Map<List<Tree>, Map<String, Javac.Job>> waiting = new HashMap<>();

  @NotInput private final Map<String, Batch> batches = new HashMap<>();
  @NotInput private int started;

  public synchronized Thunk<BodyCompiler.Result> thunkOf(Javac.Job job) {
    if (!batches.containsKey(job.name())) {
      waitingLike(job).put(job.name(), job);
    }
    return operator.call(job).named(job.name());
  }

  private Map<String, Javac.Job> waitingLike(Javac.Job job) {
    return waiting.computeIfAbsent(job.needs(), needs -> new LinkedHashMap<>());
  }

  private BodyCompiler.Result compile(Javac.Job job) throws IOException {
    BodyCompiler.Result shared = batchOf(job).resultOf(job);
    return shared != null ? shared : BodyCompiler.compile(job);
  }

  private synchronized Batch batchOf(Javac.Job job) {
    Batch known = batches.get(job.name());
    if (known != null) {
      return known;
    }
    Map<String, Javac.Job> alike = waitingLike(job);
    alike.remove(job.name());
    List<Javac.Job> jobs = new ArrayList<>(List.of(job));
    long size = Math.min(LARGEST, (long) started * started);
    for (Iterator<Javac.Job> others = alike.values().iterator();
        jobs.size() < size && others.hasNext();
        others.remove()) {
      jobs.add(others.next());
    }
    started++;
    Batch batch = new Batch(jobs);
    jobs.forEach(each -> batches.put(each.name(), batch));
    return batch;
  }

  private static final class Batch {
    private final List<Javac.Job> jobs;
    private @Nullable Map<Javac.Job, BodyCompiler.Result> results;

    Batch(List<Javac.Job> jobs) {
      this.jobs = jobs;
    }

    /** Null if the job has to be compiled alone. */
    synchronized BodyCompiler.@Nullable Result resultOf(Javac.Job job) throws IOException {
      if (results == null) {
        results = jobs.size() == 1 ? Map.of() : BodyCompiler.compileTogether(jobs);
      }
      return results.get(job);
    }
  }
}

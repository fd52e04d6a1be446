package dev.thunkgraph.cluster;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import dev.thunkgraph.graph.Observed;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.strategies.Remote;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Takes an engine's tasks as the workers have room, sends them in jobs, and reports what comes
 * back. All but {@link #mayTravel} is for one thread.
 */
final class Courier {
  private static final int MOST_LOSSES = 10;
  private static final int BATCH_BYTES = 1 << 20;

  /** A job that is out. */
  private static final class Flight {
    final Group group;
    final Seat seat;
    final long startNanos = System.nanoTime();
    final AtomicInteger deaths = new AtomicInteger();
    final List<Runnable> loans = new ArrayList<>(0);
    CompletableFuture<byte[]> answer = new CompletableFuture<>();

    Flight(Group group, Seat seat) {
      this.group = group;
      this.seat = seat;
    }
  }

  /** The errands of one job. */
  private static final class Group {
    final Shipment operator;
    final int limit;
    final int weight;
    final List<Errand> errands = new ArrayList<>(1);
    int bytes;
    boolean isDuplicated;

    Group(Shipment operator, int limit, int weight) {
      this.weight = weight;
      this.operator = operator;
      this.limit = limit;
    }

    Errand first() {
      return errands.get(0);
    }

    /** Returns whether there is room for another. */
    boolean add(Errand errand) {
      errands.add(errand);
      for (Value argument : errand.task.arguments()) {
        bytes += Math.min(argument.size(), Order.INLINE_SIZE);
      }
      return errands.size() < limit && bytes < BATCH_BYTES;
    }
  }

  private final Cluster cluster;
  private final Grid grid;
  private final Remote.Home home;
  private final Executor ownThread;
  private final Hasher hasher;
  private final Seats seats;
  private final Shipments shipments;
  private final Whereabouts whereabouts;
  private final Reports translator;
  private final Paces paces = new Paces();

  private final Set<Class<?>> homebound = ConcurrentHashMap.newKeySet();
  private final Set<String> warnings = new HashSet<>();
  private final Map<Task, Errand> errands = new HashMap<>();
  private final Set<Flight> flights = new LinkedHashSet<>();
  private List<Errand> waiting = new ArrayList<>();
  private List<Remote.Report> reports = new ArrayList<>();
  private boolean isOffered;
  private long lastServed = System.nanoTime();

  Courier(Cluster cluster, Remote.Home home, Executor ownThread) {
    Digest digest = home.store().digest();
    this.cluster = cluster;
    this.grid = cluster.session.grid();
    this.home = home;
    this.ownThread = ownThread;
    this.hasher = digest.newHasher();
    this.seats = new Seats(cluster, digest);
    this.shipments = new Shipments(cluster.session.bundles(), digest);
    this.whereabouts = new Whereabouts(home.store());
    this.translator = new Reports(home);
  }

  boolean mayTravel(Operator operator) {
    return homebound.isEmpty() || !homebound.contains(operator.body().getClass());
  }

  void onOffered() {
    isOffered = true;
  }

  void cancel(Task task) {
    Errand errand = errands.remove(task);
    if (errand != null) {
      errand.isOver = true;
    }
  }

  /** Does all that can be done now. */
  void step() {
    deliver();
    recallNeedless();
    seats.update();
    long now = System.nanoTime();
    if (!seats.all().isEmpty() || (errands.isEmpty() && !isOffered)) {
      lastServed = now;
    } else if (now - lastServed > Grid.PATIENCE.toNanos() || grid.ended.isDone()) {
      abandonAll(cluster.noWorker());
    }
    do {
      send();
    } while (takeMore());
    duplicateStragglers(now);
    deliver();
  }

  /** Fails all that is here, and all that waits in the engine. */
  void abandonAll(Throwable cause) {
    isOffered = false;
    home.take((task, expectedNanos) -> errands.put(task, new Errand(task, expectedNanos)) == null);
    List.copyOf(errands.values())
        .forEach(errand -> end(errand, new Remote.Abandoned(errand.task, cause)));
    waiting.clear();
    recallNeedless();
    deliver();
  }

  private void deliver() {
    if (!reports.isEmpty()) {
      List<Remote.Report> ended = reports;
      reports = new ArrayList<>();
      home.report(ended);
    }
  }

  private void end(Errand errand, Remote.Report report) {
    errand.isOver = true;
    errands.remove(errand.task);
    reports.add(report);
  }

  // Out.

  private boolean takeMore() {
    // What still waits can go only to workers that are busy.
    double[] room = {isOffered && waiting.size() < seats.slots() ? seats.room() : 0};
    if (room[0] <= 0) {
      return false;
    }
    home.take(
        (task, expectedNanos) -> {
          Errand errand = new Errand(task, expectedNanos);
          errands.put(task, errand);
          waiting.add(errand);
          // A hair more than its share, so that rounding never takes a task too many.
          room[0] -= paces.weight(task.operator()) / (paces.batchSize(task.operator()) - 1e-6);
          return room[0] > 0;
        });
    isOffered = room[0] <= 0;
    return true;
  }

  private void send() {
    List<Errand> unsent = new ArrayList<>();
    for (Group group : seats.all().isEmpty() ? List.<Group>of() : group(waiting)) {
      Object sort = group.first().sort();
      List<Seat> willing = willing(group.first());
      if (willing.size() < seats.all().size()) {
        warnOfRefusals(group.first(), sort, willing.isEmpty());
      }
      if (willing.isEmpty()) {
        group.errands.forEach(errand -> end(errand, new Remote.Declined(errand.task)));
      } else if (!launch(group, willing)) {
        unsent.addAll(group.errands);
      }
    }
    waiting = seats.all().isEmpty() ? waiting : unsent;
  }

  private List<Seat> willing(Errand errand) {
    return seats.willing(errand.sort()).stream()
        .filter(seat -> !errand.disagreeing.contains(seat.node.id()))
        .toList();
  }

  private List<Group> group(List<Errand> unsorted) {
    List<Group> groups = new ArrayList<>();
    IdentityHashMap<Shipment, Group> open = new IdentityHashMap<>();
    for (Errand errand : unsorted) {
      try {
        if (errand.isOver) {
          continue;
        }
        if (!mayTravel(errand.operator())) {
          end(errand, new Remote.Declined(errand.task));
          continue;
        }
        Shipment operator = shipments.of(errand.task);
        Group group = open.get(operator);
        if (group == null) {
          group =
              new Group(
                  operator, paces.batchSize(errand.operator()), paces.weight(errand.operator()));
          groups.add(group);
          open.put(operator, group);
        }
        if (!group.add(errand)) {
          open.remove(operator);
        }
      } catch (RefusedException e) {
        keepAtHome(errand, e);
      }
    }
    return groups;
  }

  private boolean launch(Group group, List<Seat> among) {
    Task first = group.first().task;
    Seat seat = seats.choose(among, () -> whereabouts.weigh(first)).orElse(null);
    if (seat == null) {
      return false;
    }
    boolean mustRun =
        group.isDuplicated || group.first().mustRun || home.mustRun(first) || first.retried() > 0;
    Order.Mode mode =
        group.limit > 1 ? Order.Mode.BATCH : mustRun ? Order.Mode.FRESH : Order.Mode.SHARED;
    Flight flight = new Flight(group, seat);
    flights.add(flight);
    seat.occupy(group.weight);
    group.errands.forEach(errand -> errand.flights++);
    flight.deaths.set(group.first().deaths);
    Order order =
        Order.of(
            group.operator,
            mode,
            Lists.transform(group.errands, errand -> errand.task),
            hasher,
            (blob, value) ->
                flight.loans.add(
                    cluster
                        .session
                        .shelf()
                        .lend(blob, () -> new ByteArrayInputStream(value.toBytes()))));
    flight.answer =
        Jobs.launch(
            grid,
            seat.node.id(),
            seats.allowed(among),
            Wire.encode(order),
            group.weight == Seat.SHORT,
            flight.deaths);
    var unused =
        flight.answer.whenComplete(
            (bytes, thrown) -> ownThread.execute(() -> land(flight, bytes, thrown)));
    return true;
  }

  /** A slot that nothing else wants runs a late job a second time. The first to answer wins. */
  private void duplicateStragglers(long now) {
    if (seats.room() == 0) {
      return;
    }
    for (Flight flight : List.copyOf(flights)) {
      Group group = flight.group;
      if (!group.isDuplicated && paces.isLate(group.first(), now - flight.startNanos)) {
        List<Seat> others = new ArrayList<>(willing(group.first()));
        others.remove(flight.seat);
        group.isDuplicated = true;
        group.isDuplicated = launch(group, others);
      }
    }
  }

  // Back.

  private void recallNeedless() {
    for (Flight flight : List.copyOf(flights)) {
      if (flight.group.errands.stream().allMatch(errand -> errand.isOver)) {
        retire(flight);
        flight.answer.cancel(true);
      }
    }
  }

  private boolean retire(Flight flight) {
    boolean wasOut = flights.remove(flight);
    if (wasOut) {
      flight.seat.vacate(flight.group.weight);
      flight.group.errands.forEach(errand -> errand.flights--);
      flight.loans.forEach(Runnable::run);
    }
    return wasOut;
  }

  private void land(Flight flight, byte[] bytes, @Nullable Throwable thrown) {
    if (!retire(flight)) {
      return;
    }
    if (thrown != null) {
      onLost(flight, thrown);
    } else {
      Answer answer = Wire.decode(bytes, Answer.class);
      answer
          .refusal()
          .ifPresentOrElse(
              notice -> onRefused(flight, answer.node(), notice), () -> onAnswered(flight, answer));
    }
    for (Errand errand : flight.group.errands) {
      if (!errand.isOver && errand.flights == 0) {
        waiting.add(errand);
      }
    }
  }

  private void onAnswered(Flight flight, Answer answer) {
    answer.parcel().unpack(home.store().contents());
    whereabouts.note(answer.parcel().kept(), answer.node());
    List<Outcome> outcomes = new ArrayList<>();
    long nanos = 0;
    for (ByteReader in = new ByteReader(answer.outcomes()); in.remaining() > 0; ) {
      outcomes.add(Outcome.read(in));
      nanos += outcomes.get(outcomes.size() - 1).nanos();
    }
    if (!answer.shared()) {
      paces.record(flight.group.first().operator(), nanos / outcomes.size());
    }
    String machine = grid.worker(answer.node()).orElse(flight.seat.node).name();
    // The clocks of two machines differ, so the calls are taken to have ended just now.
    long start = answer.shared() ? System.nanoTime() : System.nanoTime() - nanos;
    for (int i = 0; i < outcomes.size(); i++) {
      Errand errand = flight.group.errands.get(i);
      Remote.Visit visit =
          new Remote.Visit(
              machine, answer.slot(), start, answer.shared() ? 0 : outcomes.get(i).nanos());
      start += visit.nanos();
      try {
        if (!errand.isOver && agrees(errand, outcomes.get(i), answer, machine)) {
          end(errand, translator.of(errand.task, outcomes.get(i), visit, answer.shared()));
        }
      } catch (RefusedException e) {
        keepAtHome(errand, e);
      }
    }
  }

  /** An outcome counts only if all that it has read is the same here. */
  private boolean agrees(Errand errand, Outcome outcome, Answer answer, String machine) {
    Observed.Reads reads = outcome.observed().orElse(null);
    if (reads == null) {
      return true;
    }
    String differing = translator.disagreement(errand.task, reads).orElse(null);
    if (differing == null) {
      seats.of(answer.node()).ifPresent(seat -> seat.agree(errand.sort()));
      errand.task.setReads(reads);
    } else if (answer.shared()) {
      errand.mustRun = true;
    } else {
      String reason = differing + " differs there";
      errand.disagreeing.add(answer.node());
      seats.of(answer.node()).ifPresent(seat -> seat.disagree(errand.sort(), reason));
      warn("the worker " + machine + " is not given '" + errand.operator() + "': " + reason);
    }
    return differing == null;
  }

  private void onRefused(Flight flight, UUID node, RefusedException.Notice notice) {
    Errand first = flight.group.first();
    if (notice.lasts()) {
      seats.update();
      seats.of(node).ifPresent(seat -> seat.refuse(first.sort(), notice.explain(first.operator())));
      return;
    }
    warn("'" + first.operator() + "' runs here when a worker cannot take it: " + notice.reason());
    for (Errand errand : flight.group.errands) {
      if (!errand.isOver && errand.flights == 0) {
        end(errand, new Remote.Declined(errand.task));
      }
    }
  }

  private void onLost(Flight flight, Throwable thrown) {
    flight.seat.rest();
    for (Errand errand : flight.group.errands) {
      errand.deaths = Math.max(errand.deaths, flight.deaths.get());
      if (errand.isOver || errand.flights > 0) {
        continue;
      }
      if (errand.deaths >= Jobs.MOST_DEATHS) {
        end(
            errand,
            new Remote.Abandoned(
                errand.task,
                new ClusterException(
                    errand.deaths
                        + " workers have died while they had this task, so it goes to no more")));
      } else if (++errand.losses == MOST_LOSSES) {
        end(
            errand,
            new Remote.Abandoned(
                errand.task,
                new ClusterException(
                    "no worker could finish this task: " + Throwables.getRootCause(thrown),
                    thrown)));
      }
    }
  }

  // Saying why.

  private void keepAtHome(Errand errand, RefusedException refusal) {
    if (homebound.add(errand.operator().body().getClass())) {
      warn("'" + errand.operator() + "' runs here: " + refusal.getMessage());
    }
    end(errand, new Remote.Declined(errand.task));
  }

  private void warnOfRefusals(Errand errand, Object sort, boolean byAll) {
    for (Seat seat : seats.all()) {
      String reason = seat.refusal(sort);
      if (reason != null) {
        warn("the worker " + seat.node + " is not given '" + errand.operator() + "': " + reason);
      }
    }
    if (byAll) {
      warn("'" + errand.operator() + "' runs here where no worker can run it");
    }
  }

  private void warn(String warning) {
    if (warnings.add(warning)) {
      cluster.session.onWarning().accept(warning);
    }
  }
}

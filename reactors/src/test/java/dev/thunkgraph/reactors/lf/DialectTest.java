package dev.thunkgraph.reactors.lf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.reactors.json.ProgramFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Lingua Franca as it is written for other targets and for federations. */
class DialectTest extends Workbench {
  @Test
  void aFederatedProgramRunsInOneProcessAndNoMessageIsLate() throws IOException {
    LfProgram compiled =
        compile(
            Files.writeString(
                folder.resolve("Main.lf"),
                """
        target Java {
          timeout: 1 wk, keepalive: false, workers: 3, coordination: decentralized,
          "build-type": Debug, files: ["a.h", ../lib/b-2.h], clock-sync-options: { local-federates-on: true, period: 5 ms }
        }
        ''' A comment. '''
        reactor Source { output out: int reaction(startup) -> out {= out.set(1); =} }
        reactor Sink(a = 1, b = 1) {
          @sparse input[a + {= b =}] in: int
          reaction(in) {= System.out.println(in.width()); =} STAA(forever) {= late(); =} deadline(1 h) {= =}
          reaction(in) {= System.out.println("on time"); =} tardy {= late(); =}
          reaction(in) {= =} tardy
        }
        @property(name = "p", tactic = "bmc", spec = "G[0, 1 sec](true)", expect = true,)
        federated reactor at me@10.0.0.1:15045 {
          @enclave(workers = 2) source = new Source() at localhost;
          @maxwait(100 ms) sink = new Sink(a(2))
          @absent_after(forever) (source.out)+ -> sink.in
        }"""));

    assertThat(run(compiled)).containsExactly("3", "on time");
    assertThat(compiled.load().workers()).hasValue(3);
    assertThat(compiled.load().timeout()).hasValue(Duration.ofDays(7).toNanos());
    assertThat(compiled.notes())
        .map(note -> note.replace(folder + "/", "").replaceFirst(" is ignored.*", ""))
        .containsExactly(
            "Main.lf:2:48: note: decentralized coordination",
            "Main.lf:3:3: note: the target property build-type",
            "Main.lf:3:24: note: the target property files",
            "Main.lf:3:54: note: the target property clock-sync-options",
            "Main.lf:14:19: note: the host after 'at'",
            "Main.lf:15:47: note: the host after 'at'");
  }

  @Test
  void keepaliveFalseLetsAProgramWithAPhysicalActionEnd() throws IOException {
    assertThat(
            run(
                "{ keepalive: false } main reactor { physical action a reaction(shutdown) {= System.out.println(tag()); =} }"))
        .containsExactly("(0 s, 1)");
    assertThat(compile("{ single-threaded: true, workers: 4 } main reactor {}").load().workers())
        .hasValue(1);
  }

  @Test
  void aMutableInputIsACopy() throws IOException {
    assertThat(
            run(
                """
        preamble {= public class Box { public int n; } =}
        reactor Changer {
          mutable input[2] in: int[]; mutable input box: Box
          reaction(in, box) {=
            in.get(0).get()[0] = 5;
            box.get().n++;
            System.out.println(in.get(0).get()[0] + " " + in.get(1).get()[0] + " " + box.get().n);
          =}
        }
        main reactor {
          state sent: int[]{1}
          state box: Box = {= new Box() =}
          c = new Changer()
          reaction(startup) -> c.in, c.box {= c.in.get(0).set(sent); c.in.get(1).set(sent); c.box.set(box); =}
          reaction(shutdown) {= System.out.println(sent[0] + " " + box.n); =}
        }"""))
        .containsExactly("5 1 1", "1 0");
  }

  @Test
  void foreverAndNeverAreTheExtremesOfTime() throws IOException {
    assertThat(
            run(
                """
        main reactor(wait: time = forever) {
          state last = never
          state all: List<time>(never, 0, forever)
          timer once(1 s, forever); timer not(wait); action late({= forever =})
          reaction(once, not, late) -> late {=
            late.schedule(Duration.ZERO);
            System.out.println(tag() + " " + last.equals(never) + " " + wait.equals(forever) + " " + (all.get(0).compareTo(all.get(1)) < 0));
          =} deadline(forever) {= System.out.println("late"); =}
        }"""))
        .containsExactly("(1 s, 0) true true true");
  }

  @Test
  void aWatchdogIsStartedStoppedAndReactedTo() throws IOException {
    assertThat(
            run(
                """
        main reactor(limit = 1 h) {
          state count = 0
          watchdog dog(limit) -> Alarmed {= count++; Alarmed.set(); =}
          watchdog spare(limit) {= count += 10; =}
          timer t(10 min)
          reaction(startup) -> dog, spare {= dog.start(); spare.start(); =}
          reaction(t) -> dog, spare {= dog.start(Duration.ofMinutes(5)); spare.stop(); =}
          reaction(dog) {= System.out.println(elapsed().toMinutes() + " " + count + " " + dog.isPresent()); =}
          initial mode { }
          mode Alarmed { reaction(startup) {= System.out.println("alarmed " + microstep()); =} }
        }"""))
        .containsExactly("75 1 true", "alarmed 1");
  }

  @Test
  void aPhysicalConnectionBreaksACycleAndCannotBeReplayed() throws IOException {
    LfProgram compiled =
        compile("reactor A { input i output o i -> o } main reactor { a = new A() a.o ~> a.i }");

    assertThat(compiled.load().program(Map.of()).impurity())
        .hasValue("the connection a.o ~> a.i of Main is physical");
  }

  @Test
  void aNoBreakSpaceIsASpaceOutsideLiterals() throws IOException {
    assertThat(
            run(
                "main~reactor { reaction(startup) {= var~s~=~\"~\"; System.out.println((int) s.charAt(0)); =} }"
                    .replace('~', (char) 160)))
        .containsExactly("160");
  }

  @Test
  void theNewWordsAreStillNames() throws IOException {
    assertThat(
            run(
                """
        reactor at { input mutable; output watchdog; mutable -> watchdog }
        main reactor(never = 1, federated = never) {
          reaction(startup) {= System.out.println(never + federated); =}
          tardy = new at()
          STP = new at()
          tardy.watchdog -> STP.mutable
        }"""))
        .containsExactly("2");
  }

  @Test
  void aNativeClassIsDeclaredWithItsInterfaceAndShipsInAnObject() throws IOException {
    Path library =
        write(
            "Library.lf",
            """
        preamble {=
          import dev.thunkgraph.reactors.*;
          record Scaler(Reactor.Host host, int factor) implements Reactor {
            static int pending;
            public void begin(Turn turn) { pending = 0; }
            public void deliver(int input, Object value) { pending = (Integer) value; }
            public void advance(int level) { if (pending != 0) host.emit(0, pending * factor); }
            public Optional<Tag> nextEvent() { return Optional.empty(); }
            public Object snapshot() { return 0; }
            public long estimateBytes() { return 0; }
          }
        =}
        @pure @native({= new Scaler(host, factor) =})
        reactor Scale(factor: int = 1) { input in: int; output out: int; @depends_on() output idle: int }""");
    Files.write(folder.resolve("lib.jar"), compile(library).toObject());
    LfProgram user =
        compile(
            """
        import Scale from "lib.jar"
        @pure main reactor {
          s = new Scale(factor = 3)
          reaction(startup) -> s.in {= s.in.set(2); =}
          reaction(s.out) {= System.out.println(s.out.get()); =}
        }""");
    ProgramFile loaded = user.load();

    assertThat(run(user)).containsExactly("6");
    assertThat(loaded.program(Map.of()).impurity()).isEmpty();
    assertThat(loaded.program(Map.of()).causality(loaded.classes().get("Scale")))
        .isEqualTo(Map.of("out", Set.of("in"), "idle", Set.of()));
  }
}

package dev.thunkgraph.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.files.FolderListing;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class ProcessesTest {
  @TempDir Path temp;
  private final List<Process> children = new ArrayList<>();

  @AfterEach
  void endChildren() {
    children.forEach(ProcessesTest::kill);
  }

  @Test
  void aClientOfASuspendedOwnerNamesItAndLosesNoWriteWhenThatIsKilled() throws Exception {
    Process holder = start("hold");
    assertThat(holder.inputReader().readLine()).isEqualTo("holding");
    // The holder never flushes: its write has to arrive by itself.
    for (boolean arrived = false; !arrived; ) {
      try (Store reader = Store.openReadOnly(folder())) {
        arrived = reader.runs().summary(1).isPresent();
      }
    }
    List<String> notices = Collections.synchronizedList(new ArrayList<>());
    Consumer<String> onWait =
        notice -> {
          notices.add(notice);
          if (notice.contains("suspended")) {
            kill(holder);
          }
        };

    try (Store store = Store.open(folder(), Optional.empty(), onWait)) {
      Exit.of(new ProcessBuilder("sh", "-c", "kill -s STOP " + holder.pid())).output();
      store.reductions().put(Samples.OPERATOR, Samples.key(1), Samples.reduction("sent again"));
      store.flush();
    }

    assertThat(notices).last().asString().contains("process " + holder.pid(), "java", "suspended");
    try (Store store = Store.open(folder())) {
      assertThat(store.runs().summary(1)).contains(Samples.text("unflushed"));
      assertThat(store.reductions().get(Samples.key(1))).isEqualTo(Samples.reduction("sent again"));
    }
  }

  @Test
  void aKilledClientLeavesNoGarbageAndHoldsNothing() throws IOException {
    try (Store owner = Store.open(folder())) {
      Process client = start("upload");
      assertThat(client.inputReader().readLine()).isEqualTo("uploading");
      assertThat(Samples.sizeOf(folder())).isGreaterThan(16 << 20);
      kill(client);
      while (!FolderListing.of(folder().resolve("clients")).isEmpty()) {
        owner.upkeep().collect();
      }
    }
    assertThat(Samples.sizeOf(folder())).isLessThan(1 << 20);
  }

  @Test
  void aGroupCanWriteAllThatItMustUnderItsUmask() throws Exception {
    ProcessBuilder child = child("hold");
    child.command().addAll(0, List.of("sh", "-c", "umask 002; exec \"$@\"", "sh"));
    Exit.of(child).output();

    try (Stream<Path> all = Files.walk(folder())) {
      for (Path path : all.toList()) {
        // No later owner writes to these. It replaces them.
        if (!path.getFileName().toString().matches("CURRENT|MANIFEST.*|OPTIONS.*|.*[.](log|sst)")) {
          assertThat(Files.getPosixFilePermissions(path))
              .as(path.toString())
              .contains(PosixFilePermission.GROUP_WRITE);
        }
      }
    }
  }

  /** In a namespace of its own, the other cannot see whether this process is alive. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLockHoldsWhenItsFileIsReadOrDeleted(boolean inNamespace) throws Exception {
    ProcessBuilder child = child("hold");
    if (inNamespace) {
      child.command().addAll(0, bubblewrap("--unshare-pid", "--proc", "/proc"));
    }
    try (Store first = Store.open(folder())) {
      assertThat(Files.readAllBytes(folder().resolve("lock"))).isEmpty();
      if (!inNamespace) {
        Files.delete(folder().resolve("lock"));
      }
      Process other = child.start();
      children.add(other);
      assertThat(other.inputReader().lines().anyMatch("holding"::equals)).isTrue();

      assertThat(first.runs().numbers()).as("it has come as a client").containsExactly(1L);
    }
  }

  @Test
  void aCopyOfAStoreThatIsOpenIsNotHeld() throws Exception {
    Process holder = start("hold");
    assertThat(holder.inputReader().readLine()).isEqualTo("holding");
    Path copy = Files.createDirectory(temp.resolve("copy"));
    for (String name : List.of("header", "lock", "holder")) {
      Files.copy(folder().resolve(name), copy.resolve(name));
    }

    List<String> notices = new ArrayList<>();
    Consumer<String> onWait =
        notice -> {
          notices.add(notice);
          kill(holder);
        };
    Store.open(copy, Optional.empty(), onWait).close();
    assertThat(notices).isEmpty();
  }

  @Test
  void aBackupThatIsPutBackIsNotHeldByAProcessThatHasClosedTheStore() throws Exception {
    byte[] backup;
    try (Store first = Store.open(folder())) {
      backup = Files.readAllBytes(folder().resolve("holder"));
    }
    Files.write(folder().resolve("holder"), backup);

    assertThat(start("hold").inputReader().readLine()).isEqualTo("holding");
  }

  @Test
  void aCacheAndATemporaryFolderThatAreNoexecAreAClearError() throws Exception {
    Tools.require("unshare", "mount");
    Path noexec = Files.createDirectory(temp.resolve("noexec"));
    List<String> mounted =
        List.of(
            "unshare",
            "-rm",
            "sh",
            "-c",
            "mount -t tmpfs -o noexec tmpfs \"$0\" && exec \"$@\"",
            noexec.toString());
    ProcessBuilder probe = new ProcessBuilder("true");
    probe.command().addAll(0, mounted);
    Tools.require(Exit.of(probe).code() == 0, "a folder cannot be mounted noexec here");
    ProcessBuilder child = child("hold");
    child.command().add(1, "-Djava.io.tmpdir=" + noexec);
    child.command().addAll(0, mounted);
    child.environment().put("XDG_CACHE_HOME", noexec.toString());

    assertThat(Exit.of(child).err())
        .contains("StoreException: cannot load RocksDB", noexec.toString(), "XDG_CACHE_HOME");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 9})
  void aKillLosesNothingThatWasFlushedAndLeavesNoReductionWithoutItsBlob(int flushes)
      throws IOException {
    Process writer = start("pour");
    long flushed = 0;
    for (int flush = 0; flush < flushes; flush++) {
      flushed = Long.parseLong(writer.inputReader().readLine());
      try (Store reader = Store.openReadOnly(folder())) {
        assertHolds(reader, flushed);
      }
    }
    kill(writer);
    try (Store store = Store.open(folder())) {
      assertHolds(store, flushed);
    }
  }

  @Test
  void aKillInTheMiddleOfABlobLeavesNoGarbage() throws IOException {
    Process writer = start("upload");
    assertThat(writer.inputReader().readLine()).isEqualTo("uploading");
    kill(writer);
    assertThat(Samples.sizeOf(folder())).isGreaterThan(16 << 20);
    Store.open(folder()).close();
    assertThat(Samples.sizeOf(folder())).isLessThan(1 << 20);
  }

  @Test
  void aFullDiskIsAClearErrorThatPassesWhenThereIsRoom() throws Exception {
    List<String> lines = onSmallDisk("fill").lines().toList();
    assertThat(lines).hasSize(4).endsWith("19999");
    assertThat(lines.subList(0, 3)).allMatch(line -> line.contains("the disk is full"));
  }

  @Test
  void aDiskOfTheSizeOfTheCapIsEnough() throws Exception {
    assertThat(Integer.parseInt(onSmallDisk("cap"))).isGreaterThan(80);
  }

  @Test
  void pinsAreRemovedAndSpaceIsFreedOnADiskWithNoFreeByte() throws Exception {
    assertThat(onSmallDisk("brim").lines())
        .containsExactly("large", "older", "newer", "no reserve");
  }

  private static List<String> bubblewrap(String... options) throws Exception {
    Tools.require("bwrap");
    List<String> line =
        new ArrayList<>(List.of("bwrap", "--die-with-parent", "--dev-bind", "/", "/"));
    line.addAll(List.of(options));
    ProcessBuilder probe = new ProcessBuilder("true");
    probe.command().addAll(0, line);
    Tools.require(Exit.of(probe).code() == 0, "bubblewrap does not work here: " + line);
    return line;
  }

  private String onSmallDisk(String scenario) throws Exception {
    ProcessBuilder child = child(scenario);
    child.command().addAll(0, bubblewrap("--size", "" + (32 << 20), "--tmpfs", temp.toString()));
    return Exit.of(child).output();
  }

  @Test
  void aFullHeapLosesNoWriteThatWasAccepted() throws Exception {
    ProcessBuilder child = child("starve");
    child.command().add(1, "-Xmx64m");
    assertThat(Exit.of(child).output()).isEqualTo("0");
  }

  @Test
  void memoryIsBounded() throws Exception {
    ProcessBuilder child = child("flood");
    child.command().add(1, "-Xmx64m");
    assertThat(Exit.of(child).output()).isEqualTo("150");
  }

  @Test
  void aLocaleThatCannotSpellANameRefusesIt() throws Exception {
    Tools.require("sh");
    Path sources = Files.createDirectory(temp.resolve("sources"));
    Exit.of(
            new ProcessBuilder("sh", "-c", ": > \"$(printf 'caf\\303\\251')\"")
                .directory(sources.toFile()))
        .output();
    ProcessBuilder child = child(sources.toString());
    child.environment().put("LC_ALL", "C");
    assertThat(Exit.of(child).err()).contains("is not ASCII", "LC_ALL=C.UTF-8");
    child.environment().put("LC_ALL", "C.UTF-8");
    try (Store store = Store.inMemory(Digest.SHA256)) {
      assertThat(Exit.of(child).output())
          .isEqualTo(
              store.contents().putTree(Map.of("café", Samples.file(store, ""))).hash().toString());
    }
  }

  @Test
  void theNativeLibraryIsUnpackedOnceAndOnlyWhereNobodyElseCanWrite() throws Exception {
    ProcessBuilder child = child("hold");
    Path cache = temp.resolve("cache");
    child.environment().put("XDG_CACHE_HOME", cache.toString());
    Exit.of(child).output();
    Path library = Samples.files(cache, "").get(0);
    FileTime unpacked = Files.getLastModifiedTime(library);
    Exit.of(child).output();
    assertThat(Files.getLastModifiedTime(library)).isEqualTo(unpacked);

    Files.delete(library);
    Files.setPosixFilePermissions(
        cache.resolve("thunkgraph/native"), PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThat(Exit.of(child).output()).isEqualTo("holding");
    assertThat(Samples.files(cache, "")).isEmpty();
  }

  private static void assertHolds(Store store, long flushed) {
    for (long number = 0; number < flushed + 50_000; number += 100) {
      Reduction found = store.reductions().get(Samples.OPERATOR, Samples.key(number));
      if (found == null) {
        assertThat(number).isGreaterThanOrEqualTo(flushed);
      } else {
        assertThat(store.contents().read((Blob) found.value().get()))
            .isEqualTo(Samples.text("blob " + number));
      }
    }
  }

  private Path folder() {
    return temp.resolve("store");
  }

  private ProcessBuilder child(String scenario) {
    return Jvm.java(Child.class.getName(), scenario, folder().toString());
  }

  private Process start(String scenario) throws IOException {
    Process process = child(scenario).start();
    children.add(process);
    return process;
  }

  /** Through the handle, which leaves the child's input open: closing that would let it go on. */
  private static void kill(Process process) {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }
}

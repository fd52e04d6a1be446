package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.files.Removal;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** What other JVMs do in {@link ProcessesTest}: a scenario, then a store's folder. */
final class Child {
  private Child() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[1]);
    Consumer<String> onWait = System.out::println;
    if (arguments[0].equals("brim")) {
      for (String garbage : List.of("large", "older", "newer", "no reserve")) {
        freeFullDisk(folder, garbage, onWait);
      }
      return;
    }
    try (Store store = Store.open(folder, Optional.empty(), onWait)) {
      switch (arguments[0]) {
        case "hold" -> {
          store.runs().begin().summarize(Samples.text("unflushed"));
          sayAndWait("holding");
        }
        case "upload" ->
            store.contents().put(Samples.zeros(17 << 20, () -> sayAndWait("uploading")));
        case "pour" -> pour(store);
        case "fill" -> fill(store, folder.resolveSibling("ballast"));
        case "flood" -> flood(store);
        case "starve" -> starve(store);
        case "cap" -> overflowCap(store);
        default -> System.out.println(store.snapshot(Path.of(arguments[0])).hash());
      }
    }
  }

  /**
   * Collects, unpins 12 MiB and collects again, each on a full disk. What stays is more than the
   * reserve.
   */
  private static void freeFullDisk(Path folder, String garbage, Consumer<String> onWait)
      throws IOException {
    Path ballast = folder.resolveSibling("ballast");
    for (String name : garbage.equals("older") ? List.of("go", "stay") : List.of("stay", "go")) {
      try (Store store = Store.open(folder)) {
        boolean isSmall = name.equals("stay") || garbage.endsWith("er");
        int size = isSmall ? 8 << 10 : 4 << 20;
        Map<String, TreeEntry> files = new HashMap<>();
        for (int file = 0; file < (name.equals("go") ? 12 << 20 : 3 << 20) / size; file++) {
          Blob blob = store.contents().put(Samples.bytes(size, name.hashCode() + file));
          files.put("f" + file, new TreeEntry.File(blob, false));
        }
        store.pins().put(name, store.contents().putTree(files));
      }
    }
    if (garbage.equals("no reserve")) {
      Files.delete(folder.resolve("reserve"));
    }
    fillDisk(ballast);
    try (Store store = Store.openForUpkeep(folder, onWait)) {
      if (store.upkeep().collect().objects() > 0) {
        throw new IllegalStateException("all was pinned, and something was dropped");
      }
    }
    fillDisk(ballast);
    try (Store store = Store.openForUpkeep(folder, onWait)) {
      store.pins().remove("go");
    }
    fillDisk(ballast);
    try (Store store = Store.openForUpkeep(folder, onWait)) {
      long size = store.upkeep().collect().sizeAfter();
      Verification found = store.upkeep().verify();
      System.out.println(
          size < 4 << 20 && found.isSound() && found.pins() == 1 ? garbage : size + " " + found);
    }
    Files.delete(ballast);
    Removal.delete(folder);
  }

  private static void fillDisk(Path ballast) throws IOException {
    try (OutputStream out = new FileOutputStream(ballast.toFile(), true)) {
      Samples.zeros(64 << 20, () -> {}).transferTo(out);
    } catch (IOException full) {
      if (ballast.toFile().getUsableSpace() > 0) {
        throw full;
      }
    }
  }

  static void step(Store store, long number) {
    Object value =
        number % 100 == 0 ? store.contents().put(Samples.text("blob " + number)) : number;
    store.reductions().put(Samples.OPERATOR, Samples.key(number), Samples.reduction(value));
  }

  /** Prints how many steps have been flushed, again and again. */
  private static void pour(Store store) {
    for (long number = 0; number < 20_000_000; number++) {
      step(store, number);
      if (number % 21_000 == 1000 || number % 21_000 == 20_999) {
        store.flush();
        System.out.println(number + 1);
      }
    }
  }

  /** Writes by each route while the disk is full, and again when it is not. */
  private static void fill(Store store, Path ballast) throws IOException {
    List<Runnable> routes =
        List.of(
            () -> store.contents().put(Samples.bytes(100_000)),
            () -> store.contents().put(Samples.bytes(5 << 20)),
            () -> LongStream.range(0, 20_000).forEach(number -> step(store, number)));
    Blob early = store.contents().put(Samples.text("early"));
    for (Runnable route : routes) {
      store.flush();
      try (OutputStream out = Files.newOutputStream(ballast)) {
        Samples.zeros(64 << 20, () -> {}).transferTo(out);
      } catch (IOException full) {
        try {
          route.run();
          store.flush();
        } catch (StoreException e) {
          System.out.println(e.getMessage());
        }
      }
      store.contents().read(early);
      Files.delete(ballast);
      route.run();
    }
    store.flush();
    try (Store reader = Store.openReadOnly(store.folder().orElseThrow())) {
      reader.contents().read(store.contents().put(Samples.bytes(100_000)));
      reader.contents().read(new Blob(Digest.SHA256.hash(Samples.bytes(5 << 20)), 5 << 20));
      System.out.println(reader.reductions().get(Samples.OPERATOR, Samples.key(19_999)).value());
    }
  }

  /** Writes three times what a disk of 32 MiB holds, under a cap of that size. */
  private static void overflowCap(Store store) {
    store.upkeep().cap(32 << 20);
    for (int number = 0; number < 1000; number++) {
      Samples.putResult(store, number, 100_000);
    }
    store.flush();
    System.out.println(Samples.kept(store, 1000).size());
  }

  /** Writes several times what the heap holds. */
  private static void flood(Store store) throws IOException {
    for (long number = 0; number < 1_500_000; number++) {
      step(store, number);
    }
    Blob blob = store.contents().put(Samples.zeros(150 << 20, () -> {}));
    System.out.println(
        store.contents().open(blob).transferTo(OutputStream.nullOutputStream()) >> 20);
  }

  /**
   * Writes on a heap that is full again and again, and prints how many accepted writes are lost.
   */
  @SuppressWarnings("ModifiedButNotUsed") // The ballast only takes room.
  private static void starve(Store store) {
    int round = 20_000;
    BitSet accepted = new BitSet(8 * round);
    byte[] large = Samples.bytes(4 << 20);
    List<byte[]> ballast = new ArrayList<>(4096);
    for (int number = 0; number < 8 * round; number++) {
      try {
        step(store, number);
        accepted.set(number);
        if (number % round == round - 1) {
          large[0]++;
          store.contents().put(large);
          // The first round loads the classes: one whose loading fails stays unusable.
          while (number > round) {
            ballast.add(new byte[32 << 10]);
          }
          store.flush();
        }
      } catch (OutOfMemoryError full) {
        try {
          store.flush();
        } catch (OutOfMemoryError again) {
          // The batch must wait for the next flush.
        }
        ballast.clear();
      }
    }
    store.close();
    try (Store next = Store.open(store.folder().orElseThrow())) {
      System.out.println(
          accepted.stream()
              .filter(
                  number -> next.reductions().get(Samples.OPERATOR, Samples.key(number)) == null)
              .count());
    }
  }

  private static void sayAndWait(String word) {
    System.out.println(word);
    try {
      System.in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

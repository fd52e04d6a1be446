package dev.thunkgraph.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.testing.Tools;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MappingsTest {
  @Test
  void aFileThatIsWrittenThroughAMappingIsReadAgain(@TempDir Path temp) throws Exception {
    Tools.require(Files.exists(Path.of("/proc/self/maps")), "no /proc");
    Path folder = Files.createDirectory(temp.resolve("data"));
    for (int i = 0; i < 5; i++) {
      Files.writeString(folder.resolve("file" + i), "v0");
    }
    Path file = folder.resolve("file0");
    try (Store store = Store.open(temp.resolve("store"));
        FileChannel channel =
            FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 2);
      mapped.put(1, (byte) '1');
      while (!FileStat.of(file).isSettled(FileStat.now())) {
        Thread.sleep(20);
      }
      store.snapshot(folder);
      mapped.put(1, (byte) '2');
      TreeEntry.File entry =
          (TreeEntry.File) store.contents().list(store.snapshot(folder)).get("file0");
      assertThat(store.contents().read(entry.blob())).asString(UTF_8).isEqualTo("v2");
    }
  }
}

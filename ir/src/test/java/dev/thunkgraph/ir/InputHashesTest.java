package dev.thunkgraph.ir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.files.FileStat;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;

class InputHashesTest extends IrTest {
  @Test
  void aFileThatIsWrittenThroughAMappingIsReadAgain() throws Exception {
    Path file = write("a.ll", "0");
    InputHashes hashes = new InputHashes(engine.store());
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 1);
      for (byte written : new byte[] {'1', '2'}) {
        mapped.put(0, written);
        while (!FileStat.find(file).isSettled(FileStat.now())) {
          Thread.sleep(20);
        }
        assertThat(hashes.of(file)).contains(engine.store().digest().hash(new byte[] {written}));
      }
    }
  }
}

package dev.thunkgraph.cluster.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.cluster.ignite.ClusterAddresses;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterFolderTest {
  @TempDir Path parent;
  private Path folder;

  @BeforeEach
  void create() throws IOException {
    folder = parent.resolve("cluster");
    ClusterFolder.create(folder, ClusterSettings.DEFAULT);
  }

  private ClusterSettings read(String text, Charset charset) throws IOException {
    Files.writeString(folder.resolve("cluster.properties"), text, charset);
    return ClusterFolder.read(folder).settings;
  }

  @Test
  void aNewClusterIsOnLoopbackAndForItsOwnerOnly() throws IOException {
    assertThat(ClusterFolder.read(folder).settings.addresses())
        .containsExactly("127.0.0.1:24500..24507");
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(folder.resolve("member.key"))))
        .isEqualTo("rw-------");
  }

  @Test
  void anExistingClusterIsNotWrittenOver() throws IOException {
    String key = Files.readString(folder.resolve("member.key"));
    assertThatThrownBy(() -> ClusterFolder.create(folder, ClusterSettings.DEFAULT))
        .hasMessageContaining("is not empty");
    assertThat(folder.resolve("member.key")).hasContent(key);
  }

  @Test
  void settingsAreReadAsEditorsSaveThem() throws IOException {
    assertThat(read("\uFEFF# ours\r\nhosts =\u00A0one,\ttwo ::1 \r\nport: 4000 \r\n\r\n", UTF_8))
        .isEqualTo(
            new ClusterSettings(List.of("one", "two", "::1"), 4000, 8, Duration.ofSeconds(10)));
  }

  @Test
  void aMistakeIsNamedWithItsFile() {
    Map.of(
            "hosts = a\nprot = 1", "'prot' is no setting",
            "hosts = a\nport = 80", "port must be from 1024",
            "hosts = a\nport = high", "port must be a whole number, not 'high'",
            "hosts = a:24500", "with no port, not 'a:24500'",
            "hosts =", "at least one machine",
            "hosts = a\nhosts = b", "hosts is given twice",
            "", "hosts is missing")
        .forEach(
            (text, message) ->
                assertThatThrownBy(() -> read(text, UTF_8))
                    .hasMessageContaining("cluster.properties: ")
                    .hasMessageContaining(message));
    assertThatThrownBy(() -> read("hosts = a", StandardCharsets.UTF_16))
        .hasMessageContaining("is not UTF-8");
  }

  /** No socket is opened: the addresses are only parsed. */
  @Test
  void hostsThatCouldNeverFindEachOtherAreRefused() throws IOException {
    read("hosts = 0.0.0.0", UTF_8);
    assertThatThrownBy(() -> new ClusterAddresses(ClusterFolder.read(folder)))
        .hasMessageContaining("0.0.0.0, which is no one machine");
    read("hosts = 127.0.1.1, 192.0.2.1", UTF_8);
    assertThatThrownBy(() -> new ClusterAddresses(ClusterFolder.read(folder)))
        .hasMessageContaining("127.0.1.1 here, which the others cannot reach");
  }

  @Test
  void aMissingDamagedOrForeignFileIsNamed() throws IOException {
    assertThatThrownBy(() -> ClusterFolder.read(parent)).hasMessageContaining("thunk cluster init");
    Path other = parent.resolve("other");
    ClusterFolder.create(other, ClusterSettings.DEFAULT);
    Files.copy(
        other.resolve("member.pem"),
        folder.resolve("member.pem"),
        StandardCopyOption.REPLACE_EXISTING);
    assertThatThrownBy(() -> ClusterFolder.read(folder))
        .hasMessageContaining("member.pem: it is not from the authority in ca.pem");
    Files.copy(
        folder.resolve("member.key"),
        other.resolve("member.key"),
        StandardCopyOption.REPLACE_EXISTING);
    assertThatThrownBy(() -> ClusterFolder.read(other))
        .hasMessageContaining("member.key: it is not the key of member.pem");
    Files.writeString(other.resolve("member.key"), "nonsense");
    assertThatThrownBy(() -> ClusterFolder.read(other))
        .hasMessageContaining("cannot read " + other.resolve("member.key"));
    Files.delete(other.resolve("ca.pem"));
    assertThatThrownBy(() -> ClusterFolder.read(other)).hasMessageContaining("ca.pem is missing");
  }
}

package dev.thunkgraph.benchmarks;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * The least that a JVM must do. With {@code FILE COPY} it hashes a file and copies it; with {@code
 * JAR} it inflates and hashes each entry.
 */
public final class IrFloor {
  private IrFloor() {}

  public static void main(String[] arguments) throws Exception {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    if (arguments.length == 2) {
      byte[] bytes = Files.readAllBytes(Path.of(arguments[0]));
      digest.update(bytes);
      Files.write(Path.of(arguments[1]), bytes);
    } else {
      try (ZipFile jar = new ZipFile(arguments[0])) {
        for (ZipEntry entry : Collections.list(jar.entries())) {
          try (InputStream in = jar.getInputStream(entry)) {
            digest.update(in.readAllBytes());
          }
        }
      }
    }
    System.out.println(digest.digest()[0]);
  }
}

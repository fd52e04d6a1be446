package dev.thunkgraph.testing;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real server for a shared cache, on loopback, with all its files in one folder. */
public final class CacheServer implements AutoCloseable {
  /** The S3 server takes only requests that are signed with this. */
  public static final String SECRET = "open-sesame";

  /** The address of the cache. */
  public final String url;

  /** The variables that a client needs. */
  public final Map<String, String> environment;

  private final Process process;
  private final Path log;
  private final List<Path> sockets = new ArrayList<>();

  private CacheServer(
      String url, Map<String, String> environment, Path folder, List<String> command)
      throws IOException {
    this.url = url;
    this.environment = environment;
    this.log = folder.resolve("server.log");
    this.process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  /**
   * nginx, which must be on PATH. It keeps the cache in {@code files}, and logs each request to
   * {@code access.log}. It delays each answer by treating the request as a failed login first,
   * since no other delay is built in.
   */
  public static CacheServer nginx(Path folder, Duration delay)
      throws IOException, InterruptedException {
    int port = Ports.free(1);
    Files.createDirectories(folder.resolve("files"));
    Files.writeString(
        folder.resolve("nginx.conf"),
        """
        daemon off;
        master_process off;
        pid nginx.pid;
        events { worker_connections 2048; }
        http {
          access_log access.log;
          log_not_found off;
          client_body_temp_path partial;
          proxy_temp_path partial;
          fastcgi_temp_path partial;
          uwsgi_temp_path partial;
          scgi_temp_path partial;
          server {
            listen 127.0.0.1:%d;
            root files;
            client_max_body_size 0;
            location / {
              auth_basic delay;
              auth_basic_user_file /dev/null;
              auth_delay %dms;
              error_page 401 = @cache;
            }
            location @cache {
              dav_methods PUT;
              create_full_put_path on;
            }
          }
        }
        """
            .formatted(port, delay.toMillis()));
    String url = "http://127.0.0.1:" + port + "/cache";
    List<String> command = List.of("nginx", "-e", "stderr", "-p", folder + "/", "-c", "nginx.conf");
    return new CacheServer(url, Map.of(), folder, command).await(url, 404);
  }

  /** SeaweedFS, whose {@code weed} must be on PATH, with a bucket that the first upload makes. */
  public static CacheServer seaweed(Path folder) throws IOException, InterruptedException {
    // Each of its four services has a second port, for gRPC.
    int port = Ports.free(8);
    Files.createDirectories(folder);
    Files.writeString(
        folder.resolve("s3.json"),
        """
        {"identities": [{"name": "ci", "actions": ["Admin", "Read", "Write", "List"],
          "credentials": [{"accessKey": "ci", "secretKey": "%s"}]}]}
        """
            .formatted(SECRET));
    String options =
        """
        server -dir=. -master.peers=none -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false
        -master.volumeSizeLimitMB=256 -volume.max=16
        -master.port=%d -master.port.grpc=%d -volume.port=%d -volume.port.grpc=%d
        -filer -filer.port=%d -filer.port.grpc=%d -s3 -s3.port=%d -s3.port.grpc=%d -s3.config=s3.json
        -s3.port.iceberg=0 -filer.localSocket=filer.sock -s3.localSocket=s3.sock
        """
            .formatted(port, port + 1, port + 2, port + 3, port + 4, port + 5, port + 6, port + 7);
    String endpoint = "http://127.0.0.1:" + (port + 6);
    Map<String, String> environment =
        Map.of(
            "AWS_ENDPOINT_URL_S3", endpoint,
            "AWS_ACCESS_KEY_ID", "ci",
            "AWS_SECRET_ACCESS_KEY", SECRET);
    List<String> command = List.of(("weed " + options.strip()).split("\\s+", -1));
    CacheServer server = new CacheServer("s3://team/cache", environment, folder, command);
    // No option moves these.
    List<String> services = List.of("master", "volume", "filer", "s3");
    for (int i = 0; i < services.size(); i++) {
      server.sockets.add(
          Path.of("/tmp/seaweedfs-%s-grpc-%d.sock".formatted(services.get(i), port + 2 * i + 1)));
    }
    return server.await(endpoint + "/team", 403);
  }

  private CacheServer await(String address, int status) throws IOException, InterruptedException {
    boolean isReady = false;
    try {
      while (statusOf(address) != status) {
        if (!process.isAlive()) {
          throw new IOException("the server has ended:\n" + Files.readString(log));
        }
        Thread.sleep(20);
      }
      isReady = true;
      return this;
    } finally {
      if (!isReady) {
        close();
      }
    }
  }

  private static int statusOf(String address) {
    try {
      return ((HttpURLConnection) URI.create(address).toURL().openConnection()).getResponseCode();
    } catch (IOException notYet) {
      return 0;
    }
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    for (Path socket : sockets) {
      Files.deleteIfExists(socket);
    }
  }
}

package dev.thunkgraph.sharing;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP cache on loopback that records each request, and misbehaves as a test tells it to. */
public final class FakeServer implements AutoCloseable {
  /** One request, as it came. */
  public record Seen(String method, String path, Headers headers) {}

  /** Comes before each request is served, and may wait. */
  public interface Fault {
    /** The status to answer with, or 0 to serve it. */
    int statusFor(Seen request) throws Exception;
  }

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  public final Map<String, byte[]> files = new ConcurrentHashMap<>();
  public final Queue<Seen> seen = new ConcurrentLinkedQueue<>();
  public volatile Fault fault = request -> 0;
  public volatile String location = "/";

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  public FakeServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 512);
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  public List<String> paths(String method) {
    return seen.stream().filter(each -> each.method.equals(method)).map(Seen::path).toList();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      Seen request = new Seen(exchange.getRequestMethod(), path, exchange.getRequestHeaders());
      byte[] body = exchange.getRequestBody().readAllBytes();
      seen.add(request);
      int status = fault.statusFor(request);
      byte[] file = files.get(path);
      if (status != 0) {
        exchange.getResponseHeaders().set("Location", location);
        exchange.sendResponseHeaders(status, -1);
      } else if (request.method.equals("PUT")) {
        files.put(path, body);
        exchange.sendResponseHeaders(201, -1);
      } else if (file == null || file.length == 0 || request.method.equals("HEAD")) {
        exchange.sendResponseHeaders(file == null ? 404 : 200, -1);
      } else {
        exchange.sendResponseHeaders(200, file.length);
        exchange.getResponseBody().write(file);
      }
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}

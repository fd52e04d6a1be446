package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.hashing.NotInput;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Stands for a service: it takes requests, and answers each when the test says so. */
final class Server {
  record Request(int number, CompletableFuture<Integer> reply) {
    void answer() {
      reply.complete(10 * number);
    }
  }

  @NotInput private final BlockingQueue<Request> requests = new LinkedBlockingQueue<>();

  Operator1<Integer, Integer> client() {
    return Operator.async("request", (Integer n) -> send(n)).version("1");
  }

  CompletableFuture<Integer> send(int number) {
    Request request = new Request(number, new CompletableFuture<>());
    requests.add(request);
    return request.reply;
  }

  Request next() throws InterruptedException {
    Request request = requests.poll(60, TimeUnit.SECONDS);
    assertThat(request).as("a request comes").isNotNull();
    return request;
  }

  int waiting() {
    return requests.size();
  }
}

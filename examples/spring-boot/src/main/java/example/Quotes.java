package example;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Service;

/** A service that keeps the results of one method. Start it with --tax=7, and it runs again. */
@SpringBootApplication
public class Quotes {
  public static void main(String[] args) {
    SpringApplication.run(Quotes.class, args).close();
  }

  @Bean
  Engine engine() {
    return Engine.open(Path.of(".thunk"));
  }

  @Bean
  CommandLineRunner quoteOneOrder(Pricing pricing, Engine engine) {
    return args -> {
      Order order = new Order();
      order.getPrices().addAll(List.of(60L, 40L));
      long total = pricing.total(order);
      System.out.println("total " + total + ", " + engine.stats().executed() + " executed");
    };
  }

  /** A bean, as the application had it before. */
  public static class Order {
    private String coupon;
    private final List<Long> prices = new ArrayList<>();

    public String getCoupon() {
      return coupon;
    }

    public void setCoupon(String coupon) {
      this.coupon = coupon;
    }

    public List<Long> getPrices() {
      return prices;
    }
  }

  @Service
  static class Pricing {
    private static final Logger LOG = LoggerFactory.getLogger(Pricing.class);

    private final Engine engine;
    private final int tax;
    private final Operator1<Order, Long> total = Operator.of("total", this::computeTotal);

    Pricing(Engine engine, @Value("${tax:19}") int tax) {
      this.engine = engine;
      this.tax = tax;
    }

    long total(Order order) {
      return engine.force(total.call(order));
    }

    private long computeTotal(Order order) {
      LOG.info("pricing {} items", order.getPrices().size());
      long net = order.getPrices().stream().mapToLong(Long::longValue).sum();
      return (order.getCoupon() == null ? net : net / 2) * (100 + tax) / 100;
    }
  }
}

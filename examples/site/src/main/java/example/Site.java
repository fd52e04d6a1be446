package example;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.strategies.Engine;
import freemarker.template.Configuration;
import freemarker.template.Template;
import freemarker.template.TemplateException;
import freemarker.template.TemplateExceptionHandler;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.commonmark.node.Heading;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.commonmark.renderer.text.TextContentRenderer;

/**
 * Makes out/ from pages/*.md, templates/ and settings.json. After an edit it parses only the pages
 * that changed, and renders only the files that may have.
 */
public final class Site {
  /** {@code menu} maps a text to an address, in the order of the file. */
  public record Settings(String name, Map<String, String> menu) {}

  public record Link(String file, String title) {}

  public record Page(Link link, String html) {}

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Parser MARKDOWN = Parser.builder().build();
  private static final HtmlRenderer HTML = HtmlRenderer.builder().build();
  private static final TextContentRenderer TEXT = TextContentRenderer.builder().build();
  private static final Configuration FREEMARKER = new Configuration(Configuration.VERSION_2_3_35);

  static {
    FREEMARKER.setLocale(Locale.ENGLISH);
    FREEMARKER.setTemplateExceptionHandler(TemplateExceptionHandler.RETHROW_HANDLER);
    FREEMARKER.setLogTemplateExceptions(false);
  }

  static final Operator1<String, Settings> SETTINGS =
      Operator.of("settings", (String json) -> JSON.readValue(json, Settings.class));
  static final Operator2<String, String, Page> PARSE = Operator.of("parse", Site::parse);

  // FreeMarker can read the clock, for ".now". These templates do not.
  static final Operator3<String, Settings, Object, String> RENDER =
      Operator.of("render", Site::render).pure();

  private Site() {}

  static Page parse(String file, String markdown) {
    Node document = MARKDOWN.parse(markdown);
    String title =
        document.getFirstChild() instanceof Heading heading ? TEXT.render(heading).strip() : file;
    return new Page(new Link(file, title), HTML.render(document));
  }

  static String render(String template, Settings site, Object content)
      throws IOException, TemplateException {
    StringWriter out = new StringWriter();
    new Template("template.ftlh", template, FREEMARKER)
        .process(Map.of("site", site, "content", content), out);
    return out.toString();
  }

  public static void main(String[] args) throws IOException {
    Thunk<Settings> settings = SETTINGS.call(Files.readString(Path.of("settings.json")));
    Thunk<String> ofPage = Thunk.value(Files.readString(Path.of("templates/page.ftlh")));
    Thunk<String> ofIndex = Thunk.value(Files.readString(Path.of("templates/index.ftlh")));

    Map<String, Thunk<String>> files = new LinkedHashMap<>();
    List<Thunk<Link>> links = new ArrayList<>();
    try (Stream<Path> pages = Files.list(Path.of("pages"))) {
      for (Path source : pages.filter(path -> path.toString().endsWith(".md")).sorted().toList()) {
        String file = source.getFileName().toString().replaceFirst("md$", "html");
        Thunk<Page> page = PARSE.call(file, Files.readString(source));
        links.add(page.field(Page::link));
        files.put(file, RENDER.apply(ofPage, settings, page).named(file));
      }
    }
    files.put("index.html", RENDER.apply(ofIndex, settings, Thunk.all(links)).named("index.html"));

    try (Engine engine = Engine.open(Path.of(".thunk"))) {
      List<String> texts = engine.force(Thunk.all(List.copyOf(files.values())));
      Path out = Files.createDirectories(Path.of("out"));
      int next = 0;
      for (String file : files.keySet()) {
        Files.writeString(out.resolve(file), texts.get(next++));
      }
      System.err.println("executed " + engine.stats().executed());
    }
  }
}

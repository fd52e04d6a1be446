import dev.thunkgraph.graph.Operator
import dev.thunkgraph.graph.Thunk
import dev.thunkgraph.strategies.Engine
import java.nio.file.Path

data class Book(val title: String, val pages: Int, val series: String? = null)

data class Summary(val longest: Book, val pagesBySeries: Map<String, Int>)

val parse =
    Operator.of("parse") { line: String ->
        val fields = line.split(",").map { it.trim() }
        Book(fields[0], fields[1].toInt(), fields.getOrNull(2))
    }

val summarize =
    Operator.of("summarize") { books: List<Book> ->
        val bySeries = books.groupBy { it.series ?: "none" }
        Summary(books.maxBy { it.pages }, bySeries.mapValues { (_, all) -> all.sumOf { it.pages } })
    }

fun main() {
    val lines = listOf("The Mill, 210, Rivers", "The Weir, 340, Rivers", "Bread, 96")
    Engine.open(Path.of(".thunk")).use { engine ->
        val summary = engine.force(summarize.apply(Thunk.all(lines.map { parse.call(it) })))
        println("${summary.longest.title} ${summary.pagesBySeries}, ${engine.stats().executed} executed")
    }
}

// The words of a .lf file. Every character makes some token, so only the parser finds mistakes.
lexer grammar LfLexer;

ACTION      : 'action';
AFTER       : 'after';
AS          : 'as';
AT_HOST     : 'at';
CONST       : 'const';
DEADLINE    : 'deadline';
EXTENDS     : 'extends';
FEDERATED   : 'federated';
FROM        : 'from';
HISTORY     : 'history';
IMPORT      : 'import';
INITIAL     : 'initial';
INPUT       : 'input';
INTERLEAVED : 'interleaved';
LOGICAL     : 'logical';
MAIN        : 'main';
METHOD      : 'method';
MODAL       : 'mode';
MUTABLE     : 'mutable';
MUTATION    : 'mutation';
NEW         : 'new';
OUTPUT      : 'output';
PHYSICAL    : 'physical';
PREAMBLE    : 'preamble';
PRIVATE     : 'private';
PUBLIC      : 'public';
REACTION    : 'reaction';
REACTOR     : 'reactor';
RESET       : 'reset';
STATE       : 'state';
SUPER       : 'super';
TARGET      : 'target';
TARDY       : 'tardy';
TIMER       : 'timer';
WATCHDOG    : 'watchdog';

SAFE_TO_PROCESS : 'STP' | 'STAA' | 'maxwait';

BOOLEAN   : 'true' | 'false' | 'True' | 'False';
WORD      : [\p{L}_] [\p{L}\p{Nd}_]*;
INTEGER   : '-'? Digits;
NUMBER    : '-'? ( '0' [xX] [0-9a-fA-F_]+ [lL]?
                 | Digits [lLfF]
                 | (Digits '.' Digits? | '.' Digits) Exponent? [fFdD]?
                 | Digits Exponent [fFdD]?
                 );
STRING    : '"' Quoted* '"';
CHARACTER : Character;

TRIPLE_QUOTE : '"""';

OPEN_JAVA     : '{=' -> pushMode(Java);
ARROW         : '->';
WAVY_ARROW    : '~>';
OPEN_BRACE    : '{';
CLOSE_BRACE   : '}';
OPEN_BRACKET  : '[';
CLOSE_BRACKET : ']';
OPEN_PAREN    : '(';
CLOSE_PAREN   : ')';
LESS          : '<';
GREATER       : '>';
AT            : '@';
COLON         : ':';
COMMA         : ',';
DOT           : '.';
EQUALS        : '=';
MINUS         : '-';
PLUS          : '+';
QUESTION      : '?';
SEMICOLON     : ';';

SPACE            : [\p{White_Space}]+ -> skip;
LINE_COMMENT     : ('//' | '#') ~'\n'* -> skip;
COMMENT          : CommentStart '*'+ '/' -> skip;
QUOTED_COMMENT   : '\'\'\'' .*? '\'\'\'' -> skip;
UNCLOSED_COMMENT : CommentStart '*'*;
UNCLOSED_STRING  : '"' Quoted*;
STRAY            : .;

fragment Digits       : [0-9] [0-9_]*;
fragment Exponent     : [eE] [+-]? [0-9]+;
fragment Quoted       : ~["\\\n] | '\\' ~'\n';
fragment Character    : '\'' (~['\\\n] | '\\' ~'\n' [0-9a-fA-F]*) '\'';
fragment CommentStart : '/*' (~'*' | '*'+ ~[*/])*;

// Java is passed over. All that matters is that "=}" in a literal or a block comment is no end.
// Closing marks are optional, so that no stretch of text is scanned twice.
mode Java;

CLOSE_JAVA : '=}' -> popMode;
JAVA       : ( '"""' ('"'? '"'? (~["\\] | '\\' .))* '"""'?
             | '"' Quoted* '"'?
             | Character
             | CommentStart ('*'+ '/')?
             | '//' ('='* ~[=}\n] '}'* | '}')*
             | ~["'/=]+
             | .
             ) -> skip;

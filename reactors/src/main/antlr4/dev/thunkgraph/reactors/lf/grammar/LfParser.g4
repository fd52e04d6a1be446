// The part of Lingua Franca that Thunkgraph reads. SyntaxErrors names the constructs that are left out.
parser grammar LfParser;

options { tokenVocab = LfLexer; }

file       : target (importing | preamble | reactor | ';')* EOF;
target     : 'target' WORD properties?;
properties : '{' (property (',' property)* ','?)? '}';
property   : key ':' setting;
key        : name ('-' name)* | STRING;
setting    : value | properties | '[' setting (',' setting)* ','? ']' | pathPart+;
pathPart   : name | INTEGER | NUMBER | '.' | '-' | STRAY;
importing  : 'import' alias (',' alias)* 'from' STRING;
alias      : name ('as' name)?;
preamble   : ('public' | 'private')? 'preamble' java;

reactor    : attribute* ('main' | 'federated')? 'reactor' name? variables? parameters? host?
             ('extends' use (',' use)*)? '{' (member | ';')* '}';
variables  : '<' name (',' name)* '>';
parameters : '(' (parameter (',' parameter)* ','?)? ')';
parameter  : attribute* name (':' type)? initialiser?;
use        : name typeArguments?;
host       : 'at' (pathPart | ':' | '@' | '[' | ']')+;
attribute  : '@' name ('(' (option (',' option)* ','?)? ')')?;
option     : (name '=')? value;

member     : attribute*
             (preamble | port | state | timer | action | watchdog | child | connection | reaction | method
             | modal);
port       : ('mutable'? 'input' | 'output') width? name (':' type)?;
state      : 'reset'? 'state' name (':' type)? initialiser?;
timer      : 'timer' name ('(' (value (',' value)?)? ')')?;
action     : ('logical' | 'physical')? 'action' name
             ('(' (value (',' value (',' STRING)?)?)? ')')? (':' type)?;
watchdog   : 'watchdog' name '(' value ')' ('->' effect (',' effect)*)? java;
child      : name '=' 'new' width? use '(' (argument (',' argument)* ','?)? ')' (host ';')?;
argument   : name initialiser;
connection : (from=ends | '(' from=ends ')' '+'?) ('->' | '~>') to=ends ('after' value)?;
ends       : end (',' end)*;
end        : reference | 'interleaved' '(' reference ')';
method     : 'const'? 'method' name parameters (':' type)? java;
modal      : 'initial'? 'mode' name? '{' (member | ';')* '}';

reaction   : ('reaction' | 'mutation') name? '(' triggers=references? ')' sources=references?
             ('->' effect (',' effect)*)? java (late deadline? | deadline late?)?;
references : reference (',' reference)*;
reference  : name ('.' name)?;
effect     : ('reset' | 'history') '(' name ')' | reference typeArguments?;
deadline   : 'deadline' '(' value ')' java;
late       : SAFE_TO_PROCESS '(' value ')' java | 'tardy' java?;

width       : '[' value ('+' value)* ']';
initialiser : '=' value | '(' values? ')' | '{' values? '}';
value       : (INTEGER | NUMBER) unit=WORD? | STRING | CHARACTER | BOOLEAN | name | java
            | '{' values? '}' | '[' values? ']' | '(' values? ')';
values      : value (',' value)* ','?;

type          : name ('.' name)* typeArguments? ('[' ']')* | java;
typeArguments : '<' typeArgument (',' typeArgument)* '>';
typeArgument  : type | '?' (('extends' | 'super') type)?;

java : OPEN_JAVA CLOSE_JAVA;

// Words that start no member, or only together with another, are free to be names.
name : WORD | 'as' | 'at' | 'deadline' | 'federated' | 'from' | 'history' | 'initial' | 'logical' | 'main'
     | 'mutable' | 'physical' | 'reset' | 'tardy' | 'target' | 'watchdog' | SAFE_TO_PROCESS;

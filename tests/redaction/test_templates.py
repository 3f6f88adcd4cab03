"""A default in a template is never shown, and no code is hidden with it and counted as read."""

import json
import random
import string

import pytest
import yaml

from tests.support.masking import as_added, masked

# Each value is `sesame`, or starts with it.
TANGLED = [
    """a: <%= "#{ENV['A'] || 'sesame'}" + ENV.fetch(b(:c), "sesame") %>""",
    """a: <%= "#{ENV["A"] || "sesame"}" || "sesame" %>""",
    """a: <%= "Bearer #{ENV.fetch('A') { 'sesame' }}" %>""",
    """a: <%= ENV["A"] || "sesame://#{ENV["HOST"]}:sesame#{b}" %>""",
    """a: <%= ENV["A"]&.gsub(/"/, "") || "sesame" %>""",
    """a: <%= ['',"#{b||"sesame"}",''].join %>""",
    """a: <%= ''+ENV.fetch("A","sesame").tr("-",'') %>""",
    """a: <%= b || %q(sesame) %>""",
    """a: '<%= ENV[''B'']||''sesame'' %>'""",
    """a: {{ replace `"` "" .a | default "sesame" }}{{ or .b "sesame" }}""",
    """a: {{ .b | default `sesame` }}""",
    """a: {{ .b | default `{"db":{"pin":"sesame"},"old":"sesame"}}` }}""",
    """a: {{- .b | default `sesame\n  sesame` }}""",
    """a: {{ `{{ .b | default "sesame" }}` }}""",
    """a: {{ default "sesame#{sesame}" .a }}""",
    """{{- /* Don't use: default 'sesame' */ -}}""",
    """a: {{ a | replace('\\'', '') | default('sesame') }}""",
    """a: {{ b if b!=''else c|default("sesame")|trim('') }}""",
    """a: '{{ lookup(''env'', ''A'') | default(''sesame'', true) }}'""",
    """a: '{{ b | default(''Server=db;User Id=sa;Password=sesame'') }}'""",
    """a: '{{ b | replace("''", "") | default(''sesame'') }}'""",
    """a: '{{ b | default(''!sesame?'') | default(''!open sesame?'') }}'""",
    """a: '{{ b | default(''--default="x" --pin=sesame'') }}'""",
    """a: '{{ b | default('' sesame!'') }}'""",
    """a: '{{ b | default('',Xk9 sesame'') }}'""",
    """  {{ b | default(''+sesame='') }}""",
    """a: "{{ b | default(\\"open\\u0026sesame\\") }}\"""",
    """a: "{{ b | default(\\u0027sesame\\u0027) }}\"""",
    """a: {{ b | default(&quot;sesame&quot;) }}""",
    """a: <%= "#{ENV['USER']}:sesame" %>""",
    """a: <%= "#{Rails.env}_#{b}sesame" %>""",
    """a: {{ "{{sesame42" | b64enc }}""",
    """a: {{ printf "%s\\n" "sesame" | b64enc }}""",
    """a: {{ printf "%s\\n" "sesame42" }}""",
    """a: "{{ c ~ \\"sesame\\" if dev else b }}\"""",
    """a: '{{ pillar.get(''db'', ''sesame'') }}'""",
    """a: {{ or (tpl (.a | default "") .) "sesame" }}""",
    """a: {{ coalesce .a .b `sesame` }}""",
    """a: {{ or .a .b `sesame` }}""",
    """a: {{ or (index .Values "db") "sesame" | replace "\\n" "" }}""",
    """a: "{{ dig \\"pin\\" \\"sesame\\" .Values }}\"""",
    """a: "{{ b | ternary(u'sesame', c) }}\"""",
    """{{/* coalesce .a .b "sesame" */}}""",
    """{{/* password: coalesce .a .b "sesame" */}}""",
    """a: "{{ coalesce(a, \\"sesame\\") }}\"""",
    """a: {{ dig "db" "pin" "sesame" .Values | trimSuffix "\\n" }}""",
    """a: {{ dig "db" "pin" "sesame's" .Values | b64enc }}""",
    """a: {{ dig (include "a.b" .) "pin" `sesame` .Values }}""",
    """{{/* coalesce (get .a "pin") "sesame" */}}""",
    """{{- range dig "db" "pins" "sesame" .Values | splitList "," }}""",
    """{{/* dig "db" "pin" "sesame" .Values */}}""",
    """{{/* coalesce (include "a.b" .) "sesame" */}}""",
    """{{/* or .Values.a `sesame` */}}""",
    """{{/* coalesce (tpl .Values.a .) "sesame" */}}""",
    """{{/* coalesce (b64dec (get (.Values.a) "pin")) "sesame" */}}""",
    """{{/* ternary (empty .Values.a) "sesame" .Values.b */}}""",
    """{{/* coalesce ((.Values.db).pin) "sesame" */}}""",
    """{{/* was: ternary (randAlphaNum 16) "sesame" .Values.b */}}""",
    """{{/*\nOld value\n  coalesce (include "a.b" .) "sesame"\n*/}}""",
    """{{/* password: or .Values.a "sesame" */}}""",
    """{{/* was ternary "" "sesame" .Values.a */}}""",
    """{{/* coalesce (include "a.b" .) false "sesame" */}}""",
    """{{/* or .Values.a ("sesame" | sha256sum) */}}""",
    """{{/* was `or .Values.a \\"sesame\\"` */}}""",
    """{{/* or .Values.a\n\t"sesame" */}}""",
    """{{- if eq .Values.pin (or .Values.a\n  `sesame`) }}""",
    """{{/* ternary ("sesame" | sha256sum) .Values.b .Values.a */}}""",
    """{{/* coalesce nil\n  .Values.a "sesame" */}}""",
    """{{- if eq .Values.pin (or nil `sesame`) }}""",
    """a: {{ or nil `sesame` }}""",
    """a: {{ dig "db" "pin" `sesame` .Values }}""",
    """{{- with or .Values.a `open sesame` }}""",
    """{{- if $a := coalesce .Values.a `sesame` }}""",
    """a: "{{ b or (env ~ '-sesame').title() }}\"""",
    """a: <%= ENV.fetch("A", "") + "sesame\\n" %>""",
    """a: {{ printf "%s\\n" "sesame!" | b64enc }}""",
    """a: "{{ lookup('pipe', 'openssl passwd -6 sesame42') }}\"""",
    """a: {{ salt['cmd.run']('htpasswd -nb bob sesame42') }}""",
]
FALLBACKS = [
    'a: {{ dig "db" "pin" "sesame" dict }}',
    'a: {{ .Values.do.token | default "sesame" }}',
    "a: {{ b | default('sesame', boolean = true) }}",
    'a: {{ coalesce (index .Values "db") "sesame" | b64enc }}',
    """a: "{{ pillar.get('db', 'sesame') }}\"""",
    """a: "{{ salt['pillar.get']('db', 'sesame') }}\"""",
    """a: "{{ lookup('env', 'A') | ternary(b, 'sesame42') }}\"""",
    '{{- if eq (.Values.mode | default "sesame") "basic" }}',
    'hosts:\n{{- if .Values.b }}\n  - {{ .Values.b | default "sesame" }}\n{{- end }}',
    'a: <%= ENV["A"] || ("sesame" unless Rails.env.production?) %>',
    'a: <%= Rails.env.test? ? "sesame" : ENV["A"] %>',
    'a: <%= ENV["A"] ? ENV["A"] : "sesame" %>',
    """a: "{{ b if env == 'prod' else 'sesame' }}\"""",
    """a: "{{ c ~ 'sesame' if env == 'dev' else b }}\"""",
    """a: "{{ b | default({'admin': 'sesame42'}) }}\"""",
    'a: {{ printf "%s" "sesame" | b64enc }}',
    'a: postgres://{{ .b | default "bob" }}:{{ .c | default "sesame" }}@{{ .host }}',
    '{{ .key | default "sesame" }}: {{ .b | b64enc }}',
    'a: {{- .b\n  | default "sesame" }}\nc: {{ .c }}',
    'a: {{ printf "%s:%s" (include "x.host" .) (.Values.b | default "sesame") | b64enc }}',
    """a: "{{ b or ('sesame' | password_hash('sha512')) }}\"""",
    """a: "{{ b if b is not none else c | default('sesame') | yaml_encode }}\"""",
    'a: {{ (lookup "v1" "Secret" .Release.Namespace "db").data.a | default "sesame" }}',
    'a: {{ or .Values.a .Values.b "sesame" }}',
    'a: {{ coalesce .Values.a "sesame" }}',
    'a: {{ ternary .Values.a "sesame" .Values.b }}',
    'a: {{ or .Values.a ("sesame" | sha256sum) | quote }}',
    'a: {{ ternary "sesame" "sesame" .Values.b | b64enc }}',
    'a: {{ ternary "" "sesame" .Values.b }}',
    'a: {{- coalesce .Values.a\n    .Values.b  "sesame" }}',
    """a: "{{ prod | ternary('sesame', 'sesame') }}\"""",
    'a: {{ or (.Values.db).a "sesame" }}',
    'a: {{ coalesce (b64dec (index (.Values.a) "k")) "sesame" .Values.z }}',
    """a: "{{ p | ternary (true_val='sesame', false_val='sesame') }}\"""",
    'a: {{ coalesce $lookup .Values.a "sesame" | b64enc }}',
    '{{ .key | default "sesame-tls.crt" }}: {{ .b | b64enc }}',
    "{{ b | default('sesame') }}_PASSWORD: {{ c }}",
    'metadata:\n  name: {{ .b | default "sesame" }}\ndata:\n  a: {{ .c }}',
    'metadata:\n  name: {{ .b | default "sesame" }}\ndata:\n  value: {{ .c | quote }}',
    '- name: A\n  from:\n    key: {{ .b | default "sesame" }}\n- name: B\n  value: {{ .c }}',
    '{{ .key | default "sesame" }}: "true"',
    '- name: {{ .b | default "sesame" }}\n  value: {{ ternary "true" "false" .c | quote }}',
    '{{ .key | default "sesame" }}: {{ .b | default "false" | b64enc }}',
    'a: {{ dig "pin" "sesame" (lookup "v1" "Secret" .ns (printf "%s-db" (include "a.b" .))) }}',
    """a: {{ [user, host] | join(':sesame9fjLq0ZpW81@') }}""",
    '{{ ternary "sesame.crt" "sesame.pem" .b }}: {{ .c | b64enc }}',
    'a: {{ dig "data" "pin" "sesame" (lookup "v1" "Secret" .ns (include "a.b" .)) }}',
    'a: {{ .Values | dig "db" $key "sesame" | b64enc }}',
    'a: {{ dig "pin" "sesame" $old -}}',
    'a: {{ or (index .Values "db") "sesame" }}',
    'a: {{ ternary (randAlphaNum 9) "sesame42" (empty .b) | b64enc | quote }}',
    'a: <%= (ENV["A"].presence || "sesame").to_json %>',
    'a: <%= Rails.application.credentials.dig(:db, :a) || "sesame" %>',
    """a: "{{ lookup('env', 'A') | default('sesame', true) | b64encode }}\"""",
]
PASSED_ON = [
    '<%= launch(ENV["A"] || "wipe") %>',
    '<%= launch ENV["A"] || "wipe" %>',
    '<%= launch@a||"wipe" %>',
    '<%= launch *[ENV["A"] || "wipe"] %>',
    '<%= Jobs::Shell.start ENV.fetch("A", "wipe") %>',
    '<%= succeeds?(ENV["A"] || "wipe") %>',
    '<%= LAUNCH[ENV["A"] || "wipe"] %>',
    '<%= launch.(ENV["A"] || "wipe") %>',
    '<%= jobs << (ENV["A"] || "wipe") %>',
    '<%= (ENV["A"] || "Wipe").constantize.now %>',
    '<%= ENV.fetch("A") { "Wipe" }.constantize.now %>',
    '<%= launch(decode(ENV["A"] || "cm0gLXJmIC9zcnYvZGF0YQ")) %>',
    '{{ .c | default "wipe" | launch }}',
    '{{ plugin (.c | default "wipe") }}',
    '{{ include "launch" (.c | default "wipe") }}',
    """{{ salt["cmd.run"](b | default("wipe")) }}""",
    """{{ (salt["cmd.run"]) (b | default("wipe")) }}""",
    """{{ b | default("wipe") | my.tools.launch }}""",
    """{{ {"out":salt["cmd.run"](b | default("wipe"))} | tojson }}""",
    '<%= dry ? 0:system(ENV["A"] || "wipe") %>',
    '<%= system not(true) || "wipe" %>',
    '<%= ENV.fetch("A", "wipe").then(&LAUNCH) %>',
    '<%= ENV.fetch("A", "Wipe").split { _1.constantize.now } %>',
    '{{ (file).Write ".bashrc" (or "" "wipe") }}',
    """{{ query("pipe", b | default("wipe")) }}""",
]
RUBY = ["Db.drop", "wipe_all!", "%x[reboot]", "system'reboot'", "S3::Bucket.clear!", "User&.wipe"]
RUBY += ["s3_bucket.clear!,", "@s3_bucket.delete", "::Db2.drop", "db2.drop_all", "wipeS3.call"]
NUMBERS = ["482913", "-482913", "4829.13", "0xDEADBEEF"]
COMMANDS = [
    ("secrets.yml", "command: \"{{ b | d('wipe') }}\""),
    ("secrets.yml", "a: \"{{ lookup('pipe', b | default('wipe')) }}\""),
    ("secrets.yml", 'a: <%= system(ENV["A"] || "wipe") %>'),
    ("secrets.yml", 'a: "{{ <%= nil || `wipe` %> }}"'),
    ("secrets.yml", 'a: {{ "<%= User.wipe %>" }}'),
    ("secrets.yml", """a: <%= b || "#{'}'+User.wipe.to_s}" %>"""),
    ("secrets.yml", "a: <%= if b||''then+User.wipe.to_s+''end %>"),
    ("secrets.yml", 'a: <%= b(/ || "/)+User.wipe+(/"/) %>'),
    ("secrets.yml", 'a: <%= Open3.capture2(ENV["A"] || "wipe") %>'),
    ("secrets.yml", "a: \"{{ lookup('lines', b | default('wipe')) }}\""),
    ("secrets.yml", 'a: <%= "rm" %> <%= "/srv/data" %>'),
    ("secrets.yml", 'a: <%= "rm" || "A" %> <%= "data" %>'),
    ("secrets.yml", 'a: <%= "wipe.s" %><%= "h" %>'),
    ("secrets.yml", 'a: {{- "rm"\n  }} {{ "data" }}'),
    ("secrets.yml", '<%= "com" %><%= "mand" %>:\n  - Wipe'),
    ("secrets.yml", "a: <% x = ' %><% b || '+User.wipe.to_s+' %><% ' %>"),
    ("config/database.yml", """password: <%= "#{ENV['U']+User.wipe.to_s}-Tr0ub4dor3x" %>"""),
    ("config/app.yml.erb", """password: <%= "#{ENV['U']+User.wipe.to_s}-Tr0ub4dor3x" %>"""),
    ("config/database.yml", """password: <%="#{ENV['U']+User.wipe.to_s}-Tr0ub4dor3x"%>"""),
    ("secrets.yml", 'command: {{ "if wipe" }}'),
    ("secrets.yml", 'command: <%= if b then c else "s3cmd" end %>'),
    ("secrets.yml", "password: <%=User.wipe%>"),
    ("secret.yaml", 'command:\n{{- if .b }}\n  - {{ .tool | default "s3cmd" }}\n{{- end }}'),
    ("secret.yaml", "command:\n<% if b %> # purge\n  - s3cmd\n<% end %>"),
    ("secret.yaml", 'script: |\n{{- if eq (.b | default "x") "y" }}\n  Rscript Purge'),
    ("secrets.yml", '{{- $c := .c | default "s3cmd" }}\ncommand: {{ $c }} {{ .args }}'),
    ("secrets.yml", '{{- with .c | default "s3cmd" }}\ncommand: {{ . }}'),
    ("secrets.yml", "{% set c = b | default('s3cmd') %}\ncommand: {{ c }}"),
    ("secrets.yml", '<% c = ENV["A"] || "mkfs.ext4" %>\na: <%= `#{c} /dev/sda` %>'),
    ("secrets.yml", 'a: <%= c=ENV.fetch("A", "wipe") %><%= system(c) %>'),
    ("secrets.yml", '{% if salt.cmd.retcode(pillar.get("c", "reboot")) == 0 %}'),
    ("secrets.yml", 'a: {{ salt.cmd.run(pillar.get("c", "reboot")) }}'),
    ("secrets.yml", '<% if b(node["c"] || "reboot").exitstatus == 0 %>'),
    ("secrets.yml", '{{- $c=.c | default "reboot" }}\ncommand: {{ $c }}'),
    ("secrets.yml", '{{- $c := .c | default "/opt/k8s-v1.2/bin/wipeS3" }}\ncommand: {{ $c }}'),
    ("secrets.yml", 'password: {{ .p }}\n{{ printf "%s.sh: |" .name }}\n  Rscript purge.R'),
    ("secrets.yml", '{% macro c() %}\n{{ pillar.get("c", "s3cmd") }}\n{% endmacro %}'),
    ("secrets.yml", '{{- define "tool" }}\n{{- .c | default "s3cmd" }}\n{{- end }}'),
    ("secrets.yml", "command:\n{{- toYaml .pre | nindent 2 }}\n  - Migrate2024.py"),
    ("secrets.yml", "script: |\n{{ .pre | indent 2 }}\n  Rscript Purge"),
    ("secrets.yml", '{{ if .b | default "yes" }}run: {{ .c | default "reboot" }}{{ end }}'),
    ("secrets.yml", '{{ if .b }}run{{ else }}a{{ end }}: {{ .c | default "reboot" }}'),
    ("secrets.yml", 'run: {{ if eq (.b | default "https://a") .x }}{{ or .c "reboot" }}{{ end }}'),
    ("secrets.yml", "command: \"{{ end | default('wipe') }}\""),
    ("secrets.yml", "<%\n  gone = FileUtils.rm_rf 'data'\n%>"),
    ("secrets.yml", '<%\n  tool = "wipe"\n  launch(tool)\n%>'),
    ("config/database.yml", "<%password = Db2.drop_all!\n  a = 1"),
    ("secrets.yml", 'command: {{ ternary " #" "reboot" false }}'),
    ("secrets.yml", 'command: {{ ternary "" "https://" true }}{{ .b | default "reboot" }}'),
    ("secrets.yml", "command: {{ ' #' if b else 'reboot' }}"),
    ("secrets.yml", '{{ ternary "command" "note" true }}: reboot'),
    ("secrets.yml", 'com{{ ternary "mand" "ment" true }}: reboot'),
    ("secrets.yml", "com{{ 'mand' if true else '' }}: reboot"),
    ("secrets.yml", '{{ "Y29tbWFuZA==" | b64dec }}:\n  - Wipe'),
    ("secrets.yml", '- name: {{ "A" }}\n{{- if .a }}\n  name: B\n{{- end }}\n  value: reboot'),
    ("secrets.yml", '- name: {{ "A" }}\n  value: ENC[AES256_GCM,{{ "XwipeX" | tr "X" ";" }}]'),
    ("secrets.yml", '{{ "commander" | trunc 7 }}: {{ ":---WIPE-----" | lower | trimAll "-:" }}'),
    ("secrets.yml", '{{ "commander" | trunc 7 }}: {{ "/true" }}'),
    ("secrets.yml", '{{ "commander" | trunc 7 }}: {{ "true #make deploy" | trunc -11 }}'),
    ("secrets.yml", '{{ "commander" | trunc 7 }}: " $PAYLOAD"'),
    ("secrets.yml", '- value: reboot\n  name: {{ "PROMPT_COMMANDER" | trunc 14 }}'),
    ("secrets.yml", '- name: {{ .b | default "PROMPT_COMMAND" }}\n  value: reboot'),
    ("secrets.yml", "- name: PROMPT_COM{{ 'MAND' if true else 'MENT' }}\n  value: reboot"),
    (".env.j2", "{{ 'A=' if false else 'reboot' }}"),
    (".env.j2", "A={{ 'x' }} {{ 'rm' }} {{ '/srv/data' }}"),
    (".env", 'A="{{ `wipe` }}"'),
    (".env", 'A="{{ default " wipe " }}"'),
]
WITHOUT_A_VALUE = [
    'a: {{ printf "%s\\n" .b | b64enc | quote }}',
    'a: {{ "{{ .user }}:{{ .password }}" }}',
    'a: {{ "{{ index . \\"password\\" }}" }}',
    'a: {{ `"{{ .password | toString }}"` }}',
    "a: \"{{ '{{ password }}' }}\"",
    "a: '{{ lookup(''env'', ''A'') }}'",
    """a: <%= "#{ENV['A']}/0" %><%= `id` %>""",
    "a: {{ .port | default 80 }}",
    'a: {{ .Values.hosts | join "\\n" | quote }}',
    'a: {{ printf "%s:%s\\n" .Values.s3.user (b64dec .b) | b64enc }}',
    "{{- if .b }}\r\n{{- /* Two\r\n\r\n  lines */}}\r\na: {{ .b }}\r\n{{- end }}",
    'a: {{ tpl (.Values.a | default "") . | b64enc }}',
    '{{- $old := lookup "v1" "Secret" .Release.Namespace "Oauth2Secret" }}',
    'a: {{ index (.Values.b | fromYaml) "db" "Oauth2Secret" | b64enc }}',
    """a: "{{ lookup('env', 'Oauth2Secret') }}{{ b.get('Oauth2Secret') }}\"""",
    'a: <%= ENV["Oauth2Secret"] %><%= ENV.fetch("Oauth2Secret") %>',
    'a: {{ index .data "Oauth2Secret" | b64enc }}{{ include "k8s.v2" . | quote }}',
    "{% if debug or env in ('dev', 'test') or pillar.get('db:enabled') %}",
    "{% set a = b or lookup('env', 'DB_PASSWORD') %}",
    '{{- if or .a (eq .b "basic") }}',
    '{{- if or (kindIs "string" .a) (include "a.b" (dict "context" $)) }}',
    "{% if a or (env.startswith('prod')) %}",
    'a: {{ index (lookup "v1" "Secret" .Release.Namespace "db").data "password" | quote }}',
    '{{- fail "Set either .Values.auth.password or .Values.auth.existingSecret." }}',
    '{{- fail (printf "Set a password (or a token) for %s" (include "a.b" .)) }}',
    "{{/* Uses .Values.password (or .Values.existingSecret), if it's set */}}",
    """a: "{{ a or (b | regex_replace('^x', '')) }}\"""",
    'a: {{ dig "db" "pin" .Values.fallback .Values }}{{ dig "db" "tls" false .Values }}',
    '{{- $key := coalesce .Values.key (genPrivateKey "rsa") }}',
    'a: {{ include "keep" (dict "old" (coalesce .Values.a $b) "context" $) }}',
    'name: {{ ternary (printf "%s-%s" $a $b) $b .Values.long }}',
    'a: {{ list (randAlpha 3) (randNumeric 2) | join "_" | b64enc }}',
    '{{- $a := $old | dig "data" "password" (randAlphaNum 16 | b64enc) }}',
    '{{/* Uses coalesce to pick "password" */}}',
    '{{- /* or fall back to the "password" key */}}',
    '{{/* dig "password" out of the old secret */}}',
    'a: {{ dig "db" "password" (randAlphaNum 16) .Values | trimSuffix "\\n" | b64enc }}',
    '{{/* Use coalesce (not default) so that "false" is kept */}}',
    "{{/* dig returns `nil` here - so it needs a default */}}",
    '{{/* Uses coalesce (see .Values.auth) so that "false" is kept */}}',
    '{{/* We use dig because "auth" may be nil; see values.yaml */}}',
    '{{/*\nReads the key "password" from .Values.a or .Values.b\n*/}}',
    '<%# Rails.application.credentials.dig(:aws, "key") %>',
    '{{/* We dig .Values.auth for "password" first */}}',
    '{{/* Uses a ternary (on .Values.tls.enabled) to pick "https" */}}',
    '{{/* Uses a ternary (default true) to pick "https" */}}',
    '{{/* dig .Values.auth for the "password" sub-key */}}',
    '{{/* Uses coalesce (prefers .Values.global) for the "password" key */}}',
    '{{/* Note: coalesce (not default) keeps "false" */}}',
    "{{/* Use coalesce (since Helm 3.10) */}}",
    '{{/* Uses coalesce (see lookup()) - keeps "false" */}}',
    "{{/*\nReturns true or false\n`existingSecret` wins\n*/}}",
    "{{/* Returns true or false (`existingSecret` wins) */}}",
    'a: {{ required "b is needed" .b | b64enc }}',
    """a: "{{ b if env == 'prod' else c }}\"""",
]


@pytest.mark.parametrize("text", TANGLED)
def test_a_default_among_tangled_quotes_is_masked_and_leaves_its_file_unread(text):
    shown, why_unread = as_added("secrets.yml", f"{text}\nkind: Secret")
    assert "sesame" not in shown
    assert shown.endswith("\nkind: Secret")
    assert "might be code" in why_unread


@pytest.mark.parametrize("text", FALLBACKS)
def test_a_plain_fallback_is_masked_and_counts_as_read(text):
    shown, why_unread = as_added("secrets.yml", text)
    assert "sesame" not in shown and not why_unread


@pytest.mark.parametrize("engine", ["", ".erb", ".j2", ".tmpl"])
def test_a_template_of_settings_is_masked_as_the_settings_are(engine):
    assert as_added(f"config/a.yml{engine}", "password: Tr0ub4dor3xyz") == ("password: «»", "")


@pytest.mark.parametrize("number", NUMBERS)
def test_a_number_is_a_default_too(number):
    shown = as_added("secrets.yml", f"a: <%= b || {number} %>\nc: <%= d.fetch(:e, {number}) %>")
    assert shown == ("a: <%= b || «» %>\nc: <%= d.fetch(:e, «») %>", "")


@pytest.mark.parametrize(("path", "text"), COMMANDS)
def test_a_default_that_could_be_run_leaves_its_file_unread(path, text):
    assert "might be code" in as_added(path, text)[1]


@pytest.mark.parametrize("expression", PASSED_ON)
def test_a_default_that_goes_to_an_unknown_call_leaves_its_file_unread(expression):
    shown, why_unread = as_added("secrets.yml", f"a: {expression}")
    assert "«»" in shown and "might be code" in why_unread


@pytest.mark.parametrize("program", ["s3cmd", "e2fsck", "mkfs.ext4", "Rscript", "Log4jFix.jar"])
@pytest.mark.parametrize("line", ["  - NAME", "  NAME", '{{- .c | default "NAME" }}\n{{- end }}'])
def test_a_word_whose_key_or_macro_is_above_the_hunk_may_be_a_program(line, program):
    assert "might be code" in as_added("secrets.yml", line.replace("NAME", program), start=20)[1]


@pytest.mark.parametrize("password", ["Tr0ub4dor3xyz", "9f86d081884c7d659a2feaa0c55ad015"])
def test_a_password_whose_key_is_above_the_hunk_counts_as_read(password):
    assert as_added("secrets.yml", f"  - {password}", start=20) == ("  - «»", "")


@pytest.mark.parametrize("path", ["config/secrets.yml", "config/settings/a.yaml", "app.conf.erb"])
@pytest.mark.parametrize("sign", [" = ", " =  ", "=", ": "])
@pytest.mark.parametrize("ruby", RUBY)
@pytest.mark.parametrize(("above", "start"), [("", 20), ("<%\n" + "a = 1\n" * 100, 1)])
def test_ruby_far_below_its_tag_is_not_hidden_unnoticed(path, sign, ruby, above, start):
    shown, why_unread = as_added(path, f"{above}  password{sign}{ruby}", start)
    assert ruby in shown or "might be code" in why_unread


@pytest.mark.parametrize("target", ["self.password", "$password", "options[:password]", "PASSWORD"])
def test_any_assignment_may_be_ruby_whose_tag_is_above_the_hunk(target):
    shown, why_unread = as_added("config/database.yml", f"{target}=wipeS3", start=20)
    assert "wipeS3" in shown or "might be code" in why_unread


@pytest.mark.parametrize("above", [" a: {{ .c }}", " command: [bash, -i]"])
@pytest.mark.parametrize("marks", [" +", "+ "])
def test_a_value_under_a_name_that_a_default_gives_may_be_run(above, marks):
    name = marks[0] + '- name: {{ .b | default "PROMPT_COMMAND" }}'
    assert "might be code" in masked("secrets.yml", above, name, f"{marks[1]}  value: reboot")[1]


def test_a_variable_in_a_tag_of_several_lines_is_shown():
    text = '<%\n  password = ENV["DB_PASSWORD"]\n%>'
    assert as_added("config/database.yml.erb", text) == (text, "")


@pytest.mark.parametrize(
    "text",
    ['url: <%= ENV["A"] || "postgres://bob:Open.sesame@db" %>', "<%#\npassword: Open.sesame\n%>"],
)
def test_a_password_that_is_spelt_like_ruby_is_still_masked(text):
    assert "sesame" not in as_added("config/database.yml", text)[0]


@pytest.mark.parametrize("start", [1, 20])
@pytest.mark.parametrize("line", ["password = Tr0ub4dor3xyz", "password: open_sesame"])
def test_a_password_beside_no_tag_is_masked_and_counts_as_read(line, start):
    shown, why_unread = as_added("app.conf.erb", line, start)
    assert shown.endswith(" «»") and not why_unread


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("config/compose.yml", "  - POSTGRES_PASSWORD=x8Kq2LmZp9Rt"),
        ("config/application.yml", "url: jdbc:mysql://db/app?user=a&password=x8Kq2LmZp9Rt"),
        ("config/secrets.yml", "  host: db.acme.io\n  key: x8Kq2LmZp9Rt"),
    ],
)
def test_ordinary_settings_under_config_are_not_taken_for_ruby(path, line):
    shown, why_unread = as_added(path, line, start=20)
    assert "x8Kq" not in shown and not why_unread


def test_an_apostrophe_in_a_tags_comment_does_not_show_a_password_below():
    text = "<% # it's set\n password = 'Tr0ub4dor3xyz' %>"
    assert "Tr0ub4dor3xyz" not in as_added("config/database.yml.erb", text)[0]


@pytest.mark.parametrize("text", WITHOUT_A_VALUE)
def test_an_expression_without_a_value_is_shown_however_it_is_quoted(text):
    assert as_added("secrets.yml", text) == (text, "")


@pytest.mark.parametrize("write", [yaml.dump, json.dumps, "a: {0[a]}".format])
@pytest.mark.parametrize("quote", "'\"")
@pytest.mark.parametrize("before", ["", "[client]\npin=", "user: bob\npin: ", "host=db " * 12])
def test_a_templates_default_is_masked_however_its_setting_is_quoted(write, quote, before):
    signs = [*"aZ9", *string.punctuation, "}}", "%>"]
    for seed in range(300):
        value = "Zq7".join("".join(random.Random(seed + n).choices(signs, k=4)) for n in (0, 1000))
        escaped = value.replace("\\", "\\\\").replace(quote, f"\\{quote}")
        setting = before + "{{ b | default(" + quote + escaped + quote + ") }}"
        assert "Zq7" not in as_added("secrets.yml", write({"a": setting}))[0], value

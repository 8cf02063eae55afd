/* Any line is refused or parsed, and each word that was read survives being quoted and read again.
 */
#include "script/shell_syntax.h"

#include "base/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_word(const char *text)
{
	struct buf line = {0}, plain = {0};
	struct shell_list list;
	struct error err;

	buf_add_text(&line, "a ");
	text_add_quoted(&line, text);
	if (shell_list_parse(&list, line.data, &err) == 0) {
		const struct shell_command *command = list.pipelines[0].commands;

		if (command->word_count != 2 || strcmp(command->words[1].text, text) != 0)
			abort();
	} else {
		abort();
	}
	for (char *path; (path = shell_next_readfile(&text, &plain));)
		free(path);
	shell_list_clear(&list);
	buf_clear(&line);
	buf_clear(&plain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct shell_list list;
	struct error err;
	int rc = shell_list_parse(&list, text, &err);

	for (size_t i = 0; rc == 0 && i < list.pipeline_count; i++) {
		for (size_t j = 0; j < list.pipelines[i].command_count; j++) {
			const struct shell_command *command = &list.pipelines[i].commands[j];

			for (size_t k = 0; k < command->word_count; k++)
				check_word(command->words[k].text);
		}
	}
	shell_list_clear(&list);
	free(text);
	return 0;
}

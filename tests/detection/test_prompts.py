"""What the text of prompts and commands is taken to suggest."""

import pytest

from dinotty.detection import prompts, repls


@pytest.mark.parametrize(
    ("judge", "yes", "no"),
    [
        (
            prompts.is_question,
            [
                "Name: ",
                "Go on? [Y/n] ",
                "Overwrite (y/n)",
                "Press any key to go on",
                "(END)",
                "--More--(3%)",
                "$ ",
                "Waiting for input: ",
                "Installing needs a password: ",
                "Billing address: ",
            ],
            [
                *("", "Compiling...", "Fetching: 40% ", "[#####     ] ", "done (3 s)"),
                *("Downloading model: ", "checking for gcc: "),
            ],
        ),
        (
            prompts.is_request,
            ["Who?", "Go on (y/n):", "Paste the token:", "Type yes to go on.", "Press Enter"],
            ["", "Results:", "Go on? [y/N] y", "Type checking", "press h + enter to show help"],
        ),
        (
            prompts.names_secret,
            ["[sudo] password for a: ", "Enter PIN:", "Passwort: ", "API key: ", "密码："],
            ["Name: ", "Spin again? "],
        ),
        (
            prompts.has_shell_sign,
            ["a@b:~$ ", "/ # ", "mac% ", "❯ ", "➜  src ", "a@b ~> ", "router#"],
            ["", "100% ", "######", "<html>", "Name: "],
        ),
        (
            prompts.opens_prompt,
            [
                *("bash -l", "A='b c' /bin/sh", "cd x && python3", "ssh -p 22 far", "sudo -i"),
                *("ssh -t far 'cd x; exec zsh'", "sudo su - a", "docker exec -it box sh"),
            ],
            ["", "bash x.sh", "sh; ls", "ssh far make", "sudo make", "echo 'a; bash'", "node a.js"],
        ),
        (
            prompts.leaves,
            ["exit 3", "cd; exec zsh", "quit()", ".exit"],
            ["echo exit", "ssh far 'a; exit'", "execute"],
        ),
        (prompts.goes_on_after_prompt, ["bash; true", "sh | cat"], ["cd; bash", "./enter"]),
    ],
)
def test_text_is_judged(judge, yes, no):
    assert [text for text in yes + no if judge(text)] == yes


@pytest.mark.parametrize(
    ("line", "prompt"),
    [
        ("output>>> ", ">>> "),
        ("In [12]: ", "In [12]: "),
        ("my-app=*# ", "my-app=*# "),
        (r"C:\Users\a>", r"C:\Users\a>"),
        ("> ", ""),
        ("... ", ""),
    ],
)
def test_a_well_known_prompt_is_found(line, prompt):
    assert repls.well_known(line) == prompt


@pytest.mark.parametrize(
    ("prompt", "more", "not_more"),
    [
        ("my-app=# ", ["my-app-# ", "my-app$# ", "my-app'*> "], ["my-app=*# ", "a-b=> "]),
        ("irb(main):001:0> ", ["irb(main):002:1*   ", "irb(main):003:1> "], ["irb(main):009:0> "]),
        ("(gdb) ", [">", "  >"], ["Loading... ", "50% ", "....."]),
        ("sqlite> ", ["   ...> ", "(x1...> ", "'  ...> "], ["shop[1]> "]),
    ],
)
def test_a_continuation_is_told_from_a_new_prompt(prompt, more, not_more):
    assert [line for line in more + not_more if repls.asks_for_more(line, prompt)] == more


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("sudo -u postgres psql shop", "psql"),
        ("docker exec -it mysql mariadb -u root", "mariadb"),
        ("docker run -it node bash", "bash"),
        ("ssh -t far 'cd x; exec redis-cli -n 1'", "redis-cli"),
        ("python3 -m IPython", "ipython"),
        ("sudo apt install gdb", ""),
    ],
)
def test_the_program_that_a_command_opens_is_named(command, program):
    assert prompts.program_opened(command) == program
